#include <math.h>

/* Solves a x^2 + b x + c = 0. Returns the number of real roots, or -1 if the equation is not quadratic. */
int quadratic(short a, short b, short c, double roots[2]) {
  if (a == 0) return -1;
  long long discriminant = (long long)b * b - 4LL * a * c;
  if (discriminant < 0) return 0;
  if (discriminant == 0) {
    roots[0] = -b / (2.0 * a);
    return 1;
  }
  roots[0] = (-b - sqrt(discriminant)) / (2.0 * a);
  roots[1] = (-b + sqrt(discriminant)) / (2.0 * a);
  return 2;
}
