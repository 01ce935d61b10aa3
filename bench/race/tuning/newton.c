#include <stdint.h>
unsigned long ticks; /* iterations */

/* A root of a cubic by Newton's method. It gives up at once when an estimate leaves the working range. */
float newton(const float c[4], float x) {
  for (int i = 0; i < 4; i++)
    if (!(c[i] >= -8 && c[i] <= 8)) return 0;
  for (int round = 0; round < 500 && x > -4 && x < 4; round++) {
    float value = ((c[3] * x + c[2]) * x + c[1]) * x + c[0];
    float slope = (3 * c[3] * x + 2 * c[2]) * x + c[1];
    if (value > -1e-3f && value < 1e-3f) break;
    x -= value / slope;
    ticks++;
  }
  return x;
}
