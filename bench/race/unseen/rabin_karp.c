#include <stdint.h>
unsigned long ticks; /* bytes verified */

int rabin_karp(const uint8_t needle[16], const uint8_t text[200]) {
  unsigned wanted = 0, rolling = 0, top = 1;
  for (int i = 0; i < 16; i++) {
    wanted = (wanted * 256 + needle[i]) % 101;
    rolling = (rolling * 256 + text[i]) % 101;
    if (i > 0) top = top * 256 % 101;
  }
  for (int at = 0;; at++) {
    int same = 0;
    if (rolling == wanted)
      while (same < 16 && (ticks++, needle[same] == text[at + same])) same++;
    if (same == 16) return at;
    if (at == 184) return -1;
    rolling = ((rolling + 101 - text[at] * top % 101) * 256 + text[at + 16]) % 101;
  }
}
