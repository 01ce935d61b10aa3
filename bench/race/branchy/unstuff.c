#include <stdint.h>

/* Each run starts with its length, and stands for those bytes and a zero. */
int unstuff(const uint8_t in[600]) {
  static volatile uint8_t out[600];
  int at = 0, written = 0;
  while (at < 600 && in[at] != 0) {
    for (int left = in[at++] - 1; left > 0 && at < 600; left--) out[written++] = in[at++];
    out[written++] = 0;
  }
  return written;
}
