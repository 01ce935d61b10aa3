/* The integer square root of 1..10000, by halving. It takes at most 14 rounds, and not only for the largest inputs. */
int binary_root(int n) {
  int low = 0;
  int high = n + 1;
  while (high - low > 1) {
    int middle = (low + high) / 2;
    if (middle * middle <= n) {
      low = middle;
    } else {
      high = middle;
    }
  }
  return low;
}
