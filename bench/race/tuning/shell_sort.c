#include <stdint.h>
unsigned long ticks; /* moves */

void shell_sort(uint16_t a[128]) {
  for (int gap = 64; gap > 0; gap /= 2)
    for (int i = gap; i < 128; i++) {
      uint16_t held = a[i];
      int j = i;
      for (; j >= gap && a[j - gap] > held; j -= gap) a[j] = a[j - gap], ticks++;
      a[j] = held;
    }
}
