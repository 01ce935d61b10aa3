#include <stdint.h>
unsigned long ticks; /* bytes compared */

/* Greedy LZ77 with hash chains. */
int match_finder(const uint8_t in[256]) {
  int16_t head[64], previous[256];
  int tokens = 0;
  for (int i = 0; i < 64; i++) head[i] = -1;
  for (int at = 0; at + 3 <= 256; tokens++) {
    int hash = (in[at] * 25 + in[at + 1] * 5 + in[at + 2]) & 63, longest = 0;
    for (int from = head[hash]; from >= 0; from = previous[from]) {
      int length = 0;
      while (at + length < 256 && (ticks++, in[from + length] == in[at + length])) length++;
      if (length > longest) longest = length;
    }
    previous[at] = head[hash];
    head[hash] = at;
    at += longest >= 3 ? longest : 1;
  }
  return tokens;
}
