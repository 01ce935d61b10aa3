#include <stdint.h>
unsigned long ticks; /* slots probed */

int robin_hood(const uint32_t keys[48]) {
  uint32_t slot[64] = {0};
  uint8_t distance[64] = {0};
  int longest = 0;
  for (int i = 0; i < 48; i++) {
    uint32_t key = keys[i], hash = (key ^ key >> 16) * 0x7FEB352Du;
    hash = (hash ^ hash >> 15) * 0x846CA68Bu;
    for (int at = hash >> 26, far = 0; key && slot[at] != key; at = (at + 1) & 63, far++) {
      ticks++;
      if (slot[at] && distance[at] >= far) continue;
      uint32_t held = slot[at];
      int heldFar = distance[at];
      slot[at] = key, distance[at] = far;
      if (far > longest) longest = far;
      key = held, far = heldFar;
    }
  }
  return longest;
}
