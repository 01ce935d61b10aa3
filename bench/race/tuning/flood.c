#include <stdint.h>
unsigned long ticks; /* cells swept */

/* Spreads from the corner of a 16 by 16 grid, sweeping until nothing changes. A set bit is a wall. */
int flood(const uint16_t walls[16]) {
  uint8_t wet[18][18] = {{0}, {0, 1}};
  int sweeps = 0;
  for (int changed = 1; changed; sweeps++) {
    changed = 0;
    for (int row = 1; row <= 16; row++) {
      for (int column = 1; column <= 16; column++, ticks++) {
        if (wet[row][column] || walls[row - 1] >> (column - 1) & 1) continue;
        if (wet[row - 1][column] | wet[row + 1][column] | wet[row][column - 1] | wet[row][column + 1])
          wet[row][column] = changed = 1;
      }
    }
  }
  return sweeps;
}
