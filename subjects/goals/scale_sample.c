#include <assert.h>
#include <stdint.h>

static const int16_t trim[8] = {0, 3, -2, 5, 1, -4, 2, 0};

/* Turns a converter's reading into millivolts. It has four run-time errors, each for few inputs. */
int32_t scale_sample(uint16_t raw, uint16_t low, uint16_t high, uint16_t channel, int32_t offset) {
  if (raw < low || raw > high || channel > 8000) return 0;
  int32_t millivolts = (raw - low) * 3300 / (high - low);
  millivolts += trim[channel / 1000];
  assert(millivolts <= 3304);
  return millivolts + offset;
}
