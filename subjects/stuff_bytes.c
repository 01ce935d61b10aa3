/* Frames a packet for a serial line, escaping the flag and escape bytes. The output can be twice as long. */
#include <stddef.h>
#include <stdint.h>

enum { FLAG = 0x7E, ESCAPE = 0x7D, FLIP = 0x20 };

size_t stuff_bytes(const uint8_t *packet, size_t len, uint8_t *line) {
  size_t written = 0;
  line[written++] = FLAG;
  for (size_t i = 0; i < len; i++) {
    uint8_t byte = packet[i];
    if (byte == FLAG || byte == ESCAPE) {
      line[written++] = ESCAPE;
      byte ^= FLIP;
    }
    line[written++] = byte;
  }
  line[written++] = FLAG;
  return written;
}
