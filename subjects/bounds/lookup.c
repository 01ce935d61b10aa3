/* A bound as a Heptane annotation. */
#include <stdint.h>

#ifndef ANNOT_MAXITER
#define ANNOT_MAXITER(n)
#endif

#define POINTS 64

/* The index of the first breakpoint that is not below x. */
int find_breakpoint(const uint16_t breakpoints[POINTS], uint16_t x) {
  int low = 0, high = POINTS;
  while (low < high) {
    ANNOT_MAXITER(7);
    int middle = (low + high) / 2;
    if (breakpoints[middle] < x) low = middle + 1;
    else high = middle;
  }
  return low;
}
