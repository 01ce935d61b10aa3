#include <stdint.h>
unsigned long ticks; /* nodes visited */

static uint32_t best;

static void branch(const uint16_t *weight, const uint16_t *value, int i, int32_t room, uint32_t got, uint32_t left) {
  ticks++;
  if (got > best) best = got;
  if (i == 14 || got + left <= best) return;
  if (weight[i] <= room) branch(weight, value, i + 1, room - weight[i], got + value[i], left - value[i]);
  branch(weight, value, i + 1, room, got, left - value[i]);
}

uint32_t knapsack(const uint16_t weight[14], const uint16_t value[14], uint16_t room) {
  uint32_t all = 0;
  for (int i = 0; i < 14; i++) all += value[i];
  best = 0;
  branch(weight, value, 0, room, 0, all);
  return best;
}
