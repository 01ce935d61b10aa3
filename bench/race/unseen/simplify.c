#include <stdint.h>
unsigned long ticks; /* distances computed */

/* Douglas and Peucker's line simplification, for samples at even intervals. */
static int keep(const int16_t *y, int first, int last) {
  int furthest = 0;
  int64_t most = 8 * (last - first);
  for (int i = first + 1; i < last; i++) {
    int64_t off = (int64_t)(y[i] - y[first]) * (last - first) - (int64_t)(y[last] - y[first]) * (i - first);
    if (off < 0) off = -off;
    if (ticks++, off > most) most = off, furthest = i;
  }
  return furthest ? 1 + keep(y, first, furthest) + keep(y, furthest, last) : 0;
}

int simplify(const int16_t y[100]) { return 2 + keep(y, 0, 99); }
