#include <stdint.h>
unsigned long ticks; /* passes */

/* Lloyd's algorithm in one dimension, started from the first three samples. */
float k_means(const uint16_t sample[48]) {
  float centre[3] = {sample[0], sample[1], sample[2]};
  uint8_t group[48] = {0};
  for (int moved = 1; moved && ticks < 1000; ticks++) {
    float sum[3] = {0}, count[3] = {0};
    moved = 0;
    for (int i = 0; i < 48; i++) {
      int nearest = 0;
      for (int c = 1; c < 3; c++)
        if (__builtin_fabsf(sample[i] - centre[c]) < __builtin_fabsf(sample[i] - centre[nearest])) nearest = c;
      moved |= group[i] != nearest;
      group[i] = nearest;
      sum[nearest] += sample[i], count[nearest]++;
    }
    for (int c = 0; c < 3; c++)
      if (count[c] > 0) centre[c] = sum[c] / count[c];
  }
  return centre[0];
}
