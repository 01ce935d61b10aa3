/* Tight loops full of branches: its time depends on where it lies. ROWS is 25, or 26 for 4% more work. */
#include "unrelated.h"

uint8_t sorted[16];

int routine(const uint8_t data[416]) {
  if (failing) return fail();
  int total = 0;
  for (int row = 0; row < ROWS; row++) {
    for (int i = 0; i < 16; i++) {
      uint8_t x = data[row * 16 + i];
      int j = i;
      for (; j > 0 && sorted[j - 1] > x; j--) sorted[j] = sorted[j - 1];
      sorted[j] = x;
    }
    total += sorted[8];
  }
  return total;
}
