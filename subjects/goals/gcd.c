unsigned gcd(unsigned a, unsigned b) {
  if (a < b) {
    unsigned held = a;
    a = b;
    b = held;
  }
  while (b != 0) {
    unsigned rest = a % b;
    a = b;
    b = rest;
  }
  return a;
}
