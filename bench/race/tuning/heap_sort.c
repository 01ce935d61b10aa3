#include <stdint.h>
unsigned long ticks; /* comparisons */

static void sift(int32_t *a, int root, int end) {
  for (int child; (child = 2 * root + 1) < end; root = child) {
    if (child + 1 < end && (ticks++, a[child] < a[child + 1])) child++;
    if (ticks++, a[root] >= a[child]) return;
    int32_t held = a[root];
    a[root] = a[child];
    a[child] = held;
  }
}

void heap_sort(int32_t a[96]) {
  for (int i = 47; i >= 0; i--) sift(a, i, 96);
  for (int end = 95; end > 0; end--) {
    int32_t held = a[0];
    a[0] = a[end];
    a[end] = held;
    sift(a, 0, end);
  }
}
