#include <stdint.h>
unsigned long ticks; /* marks looked back at */

/* Pairs each closing mark with the nearest open one of its kind. A mark opens after a space; a newline forgets all. */
int emphasis(const uint8_t text[192]) {
  uint8_t open[192];
  int count = 0, pairs = 0;
  for (int i = 1; i < 192; i++) {
    uint8_t mark = text[i];
    if (mark == '\n') count = 0;
    if (mark != '*' && mark != '_') continue;
    if (text[i - 1] == ' ') {
      open[count++] = mark;
      continue;
    }
    int match = count - 1;
    while (match >= 0 && (ticks++, open[match] != mark)) match--;
    if (match >= 0) count = match, pairs++;
  }
  return pairs;
}
