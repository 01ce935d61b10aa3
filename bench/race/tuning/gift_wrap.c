#include <stdint.h>
unsigned long ticks; /* orientation tests */

/* The corners of the convex hull of 48 points, by Jarvis's march. Points on an edge are passed over. */
int gift_wrap(const int16_t x[48], const int16_t y[48]) {
  int start = 0, corners = 0;
  for (int i = 1; i < 48; i++)
    if (x[i] < x[start] || (x[i] == x[start] && y[i] < y[start])) start = i;
  int at = start;
  do {
    int best = at;
    for (int i = 0; i < 48; i++, ticks++) {
      int64_t ax = x[best] - x[at], ay = y[best] - y[at], bx = x[i] - x[at], by = y[i] - y[at];
      int64_t turn = ax * by - ay * bx;
      if (turn < 0 || (turn == 0 && bx * bx + by * by > ax * ax + ay * ay)) best = i;
    }
    at = best;
    corners++;
  } while (x[at] != x[start] || y[at] != y[start]);
  return corners;
}
