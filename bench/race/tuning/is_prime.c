#include <stdint.h>
unsigned long ticks; /* divisions */

int is_prime(uint32_t n) {
  if (n < 2 || n % 2 == 0) return n == 2;
  for (uint32_t d = 3; (uint64_t)d * d <= n; d += 2)
    if (ticks++, n % d == 0) return 0;
  return 1;
}
