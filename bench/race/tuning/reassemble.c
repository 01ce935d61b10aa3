#include <stdint.h>
unsigned long ticks; /* list nodes walked */

/* Keeps fragments of one datagram in order. A fragment is 0xA5, id, offset, length; overlaps drop the datagram. */
int reassemble(const uint8_t wire[256]) {
  uint8_t start[64], end[64];
  int8_t next[64], first = -1;
  int count = 0;
  for (int at = 0; at < 256; at += 4) {
    const uint8_t *f = wire + at;
    if (f[0] != 0xA5 || f[1] != wire[1] || f[3] == 0 || f[2] + f[3] > 255) continue;
    int8_t *link = &first;
    while (*link >= 0 && end[*link] <= f[2]) link = &next[*link], ticks++;
    if (*link >= 0 && start[*link] < f[2] + f[3]) return -1;
    start[count] = f[2];
    end[count] = f[2] + f[3];
    next[count] = *link;
    *link = count++;
  }
  return count;
}
