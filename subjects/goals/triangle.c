enum shape { INVALID, NOT_A_TRIANGLE, EQUILATERAL, ISOSCELES, SCALENE };

enum shape triangle(short a, short b, short c) {
  if (a <= 0 || b <= 0 || c <= 0) return INVALID;
  if (a + b <= c || a + c <= b || b + c <= a) return NOT_A_TRIANGLE;
  if (a == b && b == c) return EQUILATERAL;
  if (a == b || b == c || a == c) return ISOSCELES;
  return SCALENE;
}
