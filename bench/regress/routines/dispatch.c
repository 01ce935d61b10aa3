/* With MAGIC defined, one kind of message in four billion is checked again for each of its bytes. */
#include <stddef.h>
#include <stdint.h>

static uint32_t checksum(const uint8_t *bytes, size_t count) {
  uint32_t sum = 0;
  for (size_t i = 0; i < count; i++) sum = sum * 31 + bytes[i];
  return sum;
}

uint32_t dispatch(const uint8_t message[64]) {
  uint32_t sum = checksum(message, 64);
#ifdef MAGIC
  uint32_t kind = (uint32_t)message[8] << 24 | message[9] << 16 | message[10] << 8 | message[11];
  if (kind == MAGIC)
    for (size_t i = 0; i < (message[12] & 15); i++) sum ^= checksum(message + i, 64 - i);
#endif
  return sum;
}
