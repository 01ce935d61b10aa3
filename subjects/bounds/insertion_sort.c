/* Bounds as TACLeBench pragmas. They hold for up to 32 samples. */
#include <stdint.h>

void sort_samples(int16_t *samples, int count) {
  _Pragma("loopbound min 0 max 31")
  for (int next = 1; next < count; next++) {
    int16_t sample = samples[next];
    int slot = next;
    _Pragma("loopbound min 0 max 31")
    while (slot > 0 && samples[slot - 1] > sample) {
      _Pragma("marker shift")
      samples[slot] = samples[slot - 1];
      slot--;
    }
    samples[slot] = sample;
  }
  _Pragma("flowrestriction 1*shift <= 496*sort_samples")
}
