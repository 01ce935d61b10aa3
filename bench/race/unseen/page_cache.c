#include <stdint.h>
unsigned long ticks; /* entries searched */

/* A move-to-front list of 24 pages. An address outside the flash window ends the trace. */
int page_cache(const uint32_t address[120]) {
  uint32_t pages[24];
  int used = 0, hits = 0;
  for (int i = 0; i < 120 && address[i] >> 20 == 0x080; i++) {
    uint32_t page = address[i] >> 10, carried = page;
    int at = 0;
    for (; at < used; at++) {
      uint32_t held = pages[at];
      pages[at] = carried;
      carried = held;
      if (ticks++, held == page) break;
    }
    if (at < used) hits++;
    else if (used < 24) pages[used++] = carried;
  }
  return hits;
}
