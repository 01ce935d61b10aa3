#include <stdint.h>
unsigned long ticks; /* subtractions and shifts */

uint32_t binary_gcd(uint32_t a, uint32_t b) {
  if (!a || !b) return a | b;
  int shift = 0;
  for (; !((a | b) & 1); shift++) a >>= 1, b >>= 1, ticks++;
  while (!(a & 1)) a >>= 1, ticks++;
  do {
    while (!(b & 1)) b >>= 1, ticks++;
    uint32_t low = a < b ? a : b;
    b = a + b - 2 * low;
    a = low;
    ticks++;
  } while (b);
  return a << shift;
}
