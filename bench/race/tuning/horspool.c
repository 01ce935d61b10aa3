#include <stdint.h>
unsigned long ticks; /* bytes compared */

int horspool(const uint8_t needle[20], const uint8_t text[300]) {
  uint8_t skip[256];
  for (int i = 0; i < 256; i++) skip[i] = 20;
  for (int i = 0; i < 19; i++) skip[needle[i]] = 19 - i;
  for (int at = 0; at <= 280; at += skip[text[at + 19]]) {
    int i = 19;
    while (i >= 0 && (ticks++, needle[i] == text[at + i])) i--;
    if (i < 0) return at;
  }
  return -1;
}
