#include <stdint.h>
unsigned long ticks; /* bytes visited */

/* Walks the names of a DNS query. A compression pointer must point backwards. */
int dns_name(const uint8_t packet[160]) {
  if (packet[2] != 0x01 || packet[3] != 0x20) return -1;
  int next = 12;
  for (int name = 0; name < packet[5] && next < 159; name++) {
    int at = next, limit = next, end = 0;
    while (at < 159 && (ticks++, packet[at] != 0)) {
      if (packet[at] == 0xC0) {
        if (packet[at + 1] >= limit) return -1;
        if (!end) end = at + 2;
        at = limit = packet[at + 1];
      } else if (packet[at] > 63) return -1;
      else at += packet[at] + 1;
    }
    next = end ? end : at + 1;
  }
  return next;
}
