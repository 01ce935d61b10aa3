#include <stdint.h>
unsigned long ticks; /* interference terms */

/* Response-time analysis of 8 tasks in priority order, each with its period as deadline. */
int response_time(const uint16_t period[8], const uint16_t cost[8]) {
  for (int i = 0; i < 8; i++)
    if (cost[i] == 0 || cost[i] > period[i]) return -1;
  for (int i = 0; i < 8; i++) {
    uint32_t response = 0, next = cost[i];
    while (next != response) {
      response = next;
      next = cost[i];
      for (int j = 0; j < i; j++, ticks++) next += (response + period[j] - 1) / period[j] * cost[j];
      if (next > period[i]) return 0;
    }
  }
  return 1;
}
