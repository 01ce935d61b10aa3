#define COUNT 5
#ifdef CORRECTED
#define PASSES (COUNT - 1)
#else
/* One pass short: the smallest value cannot get from the back to the front. */
#define PASSES (COUNT - 2)
#endif

/* @ensure forall(i, 1, COUNT, a[i - 1] <= a[i])
 * @ensure forall(i, 0, COUNT, exists(j, 0, COUNT, a[j] == old(a[i])))
 */
void bubble_sort(int a[COUNT]) {
  for (int pass = 0; pass < PASSES; pass++) {
    for (int i = 1; i < COUNT - pass; i++) {
      if (a[i - 1] > a[i]) {
        int held = a[i];
        a[i] = a[i - 1];
        a[i - 1] = held;
      }
    }
  }
}
