#include <stdint.h>
unsigned long ticks; /* distances lowered */

/* Shortest paths from node 0 by a queue of changed nodes. A weight of 0 means no edge. */
uint32_t relax(const uint8_t weights[144]) {
  uint32_t distance[12];
  uint8_t queue[16] = {0}, queued[12] = {1};
  unsigned head = 0, tail = 1;
  for (int i = 0; i < 12; i++) distance[i] = i ? UINT32_MAX : 0;
  while (head != tail) {
    int from = queue[head++ % 16];
    queued[from] = 0;
    for (int to = 0; to < 12; to++) {
      uint32_t weight = weights[from * 12 + to];
      if (weight == 0 || distance[from] + weight >= distance[to]) continue;
      distance[to] = distance[from] + weight;
      ticks++;
      if (!queued[to]) queued[queue[tail++ % 16] = to] = 1;
    }
  }
  return distance[11];
}
