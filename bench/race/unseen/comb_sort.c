#include <stdint.h>
unsigned long ticks; /* swaps */

void comb_sort(int16_t a[100]) {
  for (int gap = 100, swapped = 1; gap > 1 || swapped;) {
    gap = gap > 1 ? gap * 10 / 13 : 1;
    swapped = 0;
    for (int i = 0; i + gap < 100; i++) {
      if (a[i] <= a[i + gap]) continue;
      int16_t held = a[i];
      a[i] = a[i + gap];
      a[i + gap] = held;
      swapped = 1, ticks++;
    }
  }
}
