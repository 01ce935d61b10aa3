#include <stdint.h>
unsigned long ticks; /* cells written */

static volatile uint8_t cells[64];

/* 0x7E, length, that many bytes (opcode and arguments), then their CRC-16, high byte first. */
int command(const uint8_t frame[24]) {
  unsigned length = frame[1];
  if (frame[0] != 0x7E || length < 3 || length > 20) return -1;
  uint16_t crc = 0xFFFF;
  for (unsigned i = 0; i < length; i++) {
    crc ^= frame[2 + i] << 8;
    for (int bit = 0; bit < 8; bit++) crc = crc & 0x8000 ? crc << 1 ^ 0x1021 : crc << 1;
  }
  if (crc != (frame[2 + length] << 8 | frame[3 + length])) return -2;
  switch (frame[2]) {
  case 0x10:
    return cells[frame[3] % 64];
  case 0x21:
    for (unsigned i = 2; i < length; i++) cells[(frame[3] + i) % 64] = frame[2 + i], ticks++;
    return 0;
  case 0x5C:
    if (frame[3] != 0xA5) return -3;
    for (unsigned i = 2; i < length; i++)
      for (unsigned run = 0; run < frame[2 + i] % 100; run++) cells[run % 64] = i, ticks++;
    return 0;
  }
  return -4;
}
