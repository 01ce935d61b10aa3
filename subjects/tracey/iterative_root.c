/* The integer square root of 1..10000, by counting up. Its cost is a staircase. */
int iterative_root(int n) {
  int root = 0;
  while ((root + 1) * (root + 1) <= n) root++;
  return root;
}
