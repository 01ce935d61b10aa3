/* Bilinear interpolation in an engine map, whose axes are searched from the last cell used. */
#include <stdint.h>

#define MAP_SPEEDS 16
#define MAP_LOADS 8

struct engine_map {
  int16_t speeds[MAP_SPEEDS];
  int16_t loads[MAP_LOADS];
  int16_t values[MAP_SPEEDS][MAP_LOADS];
};

static uint8_t last_speed_cell, last_load_cell;

/* Moves `cell` to the interval that holds `x`, and returns how far along it `x` lies, in 256ths. */
static int32_t locate(const int16_t *axis, int points, uint8_t *cell, int16_t x) {
  while (*cell > 0 && x < axis[*cell]) --*cell;
  while (*cell < points - 2 && x >= axis[*cell + 1]) ++*cell;
  int32_t low = axis[*cell], high = axis[*cell + 1];
  if (x <= low) return 0;
  return x >= high ? 256 : (x - low) * 256 / (high - low);
}

static int32_t blend(int32_t from, int32_t to, int32_t share) { return from + (to - from) * share / 256; }

int16_t map_lookup(const struct engine_map *map, int16_t speed, int16_t load) {
  int32_t across = locate(map->speeds, MAP_SPEEDS, &last_speed_cell, speed);
  int32_t down = locate(map->loads, MAP_LOADS, &last_load_cell, load);
  const int16_t *near = &map->values[last_speed_cell][last_load_cell];
  const int16_t *far = &map->values[last_speed_cell + 1][last_load_cell];
  return (int16_t)blend(blend(near[0], near[1], down), blend(far[0], far[1], down), across);
}
