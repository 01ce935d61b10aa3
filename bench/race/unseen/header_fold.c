#include <stdint.h>
unsigned long ticks; /* names compared */

/* Rejects a repeated name among lines of the form "name:value\r\n". */
int header_fold(const uint8_t text[240]) {
  uint8_t start[240], length[240];
  int count = 0;
  for (int at = 0; at < 240; count++) {
    int from = at;
    while (at < 240 && text[at] >= 'a' && text[at] <= 'z') at++;
    if (at == from || at == 240 || text[at] != ':') break;
    for (int other = 0; other < count; other++) {
      int same = 0;
      ticks++;
      while (same < length[other] && from + same < at && text[start[other] + same] == text[from + same]) same++;
      if (same == length[other] && same == at - from) return -1;
    }
    start[count] = from, length[count] = at - from;
    while (at < 239 && !(text[at] == '\r' && text[at + 1] == '\n')) at++;
    at += 2;
  }
  return count;
}
