/* Sorts n integers in place, ascending. Slowest when they arrive in descending order. */
void insertion_sort(int *a, int n) {
  for (int i = 1; i < n; i++) {
    int value = a[i];
    int j = i;
    while (j > 0 && a[j - 1] > value) {
      a[j] = a[j - 1];
      j--;
    }
    a[j] = value;
  }
}
