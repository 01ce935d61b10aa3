#include <stdint.h>

static volatile int work;

/* Every step of every value towards its own target adds a little work. */
void smooth(const uint8_t values[8]) {
  for (int i = 0; i < 8; i++) {
    int gap = values[i] - (37 + 23 * i);
    for (int left = 256 - (gap < 0 ? -gap : gap); left > 0; left--) work++;
  }
}
