/* One chain of dependent operations: its time hardly depends on where it lies. ROWS is 25, or 26 for 4% more work. */
#include "unrelated.h"

int routine(const uint8_t data[416]) {
  if (failing) return fail();
  uint32_t crc = 0xFFFFFFFF;
  for (int i = 0; i < ROWS * 8; i++) {
    crc ^= data[i];
    for (int bit = 0; bit < 8; bit++) crc = crc >> 1 ^ (0xEDB88320 & -(crc & 1));
  }
  return (int)crc;
}
