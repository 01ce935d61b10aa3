static void swap(int *x, int *y) {
  int held = *x;
  *x = *y;
  *y = held;
}

/* Seven of its eight paths are feasible, and one of those needs two equal values. */
void sort3(int v[3]) {
  if (v[0] > v[1]) swap(&v[0], &v[1]);
  if (v[0] > v[2]) swap(&v[0], &v[2]);
  if (v[1] > v[2]) swap(&v[1], &v[2]);
}
