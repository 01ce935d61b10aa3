#include <stdint.h>
unsigned long ticks; /* edges tried */

static int8_t owner[16];
static uint16_t seen;

static int augment(const uint16_t *wants, int task) {
  for (int core = 0; core < 16; core++) {
    if (!(wants[task] >> core & 1)) continue;
    ticks++;
    if (seen >> core & 1) continue;
    seen |= 1 << core;
    if (owner[core] < 0 || augment(wants, owner[core])) return owner[core] = task, 1;
  }
  return 0;
}

int matching(const uint16_t wants[16]) {
  int placed = 0;
  for (int core = 0; core < 16; core++) owner[core] = -1;
  for (int task = 0; task < 16; task++) seen = 0, placed += augment(wants, task);
  return placed;
}
