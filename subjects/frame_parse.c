/* Finds the first valid frame in a receive buffer: 0xA5, kind, length, payload, CRC-16. */
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define FRAME_SYNC 0xA5
#define FRAME_OVERHEAD 5
#define FRAME_MAX_PAYLOAD 32

struct frame {
  uint8_t kind;
  uint8_t length;
  uint8_t payload[FRAME_MAX_PAYLOAD];
};

static uint16_t crc16(const uint8_t *data, size_t len) {
  uint16_t crc = 0xFFFF;
  for (size_t i = 0; i < len; i++) {
    crc ^= (uint16_t)(data[i] << 8);
    for (int bit = 0; bit < 8; bit++) crc = (uint16_t)(crc & 0x8000 ? (crc << 1) ^ 0x1021 : crc << 1);
  }
  return crc;
}

/* Returns the bytes consumed, or 0 if there is no frame yet. A false sync byte costs a whole CRC. */
size_t frame_parse(const uint8_t *buf, size_t len, struct frame *frame) {
  for (size_t at = 0; at + FRAME_OVERHEAD <= len; at++) {
    if (buf[at] != FRAME_SYNC) continue;
    size_t length = buf[at + 2];
    if (length > FRAME_MAX_PAYLOAD || at + FRAME_OVERHEAD + length > len) continue;
    const uint8_t *check = buf + at + 3 + length;
    if (crc16(buf + at + 1, length + 2) != (check[0] << 8 | check[1])) continue;
    frame->kind = buf[at + 1];
    frame->length = (uint8_t)length;
    memcpy(frame->payload, buf + at + 3, length);
    return at + FRAME_OVERHEAD + length;
  }
  return 0;
}
