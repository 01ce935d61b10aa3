#include <stdint.h>
unsigned long ticks; /* key comparisons */

/* Hoare's selection, with the middle element as pivot. */
int16_t select_median(int16_t v[96]) {
  int low = 0, high = 95;
  while (low < high) {
    int16_t pivot = v[(low + high) / 2];
    int i = low, j = high;
    while (i <= j) {
      while (ticks++, v[i] < pivot) i++;
      while (ticks++, pivot < v[j]) j--;
      if (i > j) break;
      int16_t held = v[i];
      v[i++] = v[j];
      v[j--] = held;
    }
    if (j < 48) low = i;
    if (i > 48) high = j;
  }
  return v[48];
}
