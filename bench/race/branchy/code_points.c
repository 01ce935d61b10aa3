#include <stdint.h>

/* Counts the characters of UTF-8 text, up to the first malformed one. */
int code_points(const uint8_t text[512]) {
  int count = 0;
  for (int at = 0; at < 509; count++) {
    uint8_t lead = text[at++];
    if (lead < 0x80) continue;
    if (lead < 0xC2 || lead > 0xF4) break;
    for (int more = lead < 0xE0 ? 1 : lead < 0xF0 ? 2 : 3; more > 0; more--)
      if ((text[at++] & 0xC0) != 0x80) return count;
  }
  return count;
}
