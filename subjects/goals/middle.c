/* The middle of three values. If two are equal it is the third, and if all are equal it is any.
 *
 * @ensure a == b ? b == c || result == c
 *       : a == c ? result == b
 *       : b == c ? result == a
 *       : (a < result) + (b < result) + (c < result) == 1 && (a > result) + (b > result) + (c > result) == 1
 */
int middle(int a, int b, int c) {
#ifdef CORRECTED
  if (a == b) return c;
  if (a == c) return b;
#endif
  if (a == b || a == c || b == c) return a;
  if ((a < b) == (b < c)) return b;
  return (b < a) == (a < c) ? a : c;
}
