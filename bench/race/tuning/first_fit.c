#include <stdint.h>
unsigned long ticks; /* blocks visited */

/* Replays requests on a first-fit heap of 1,024 units: an odd byte frees a handle, an even one allocates. */
int first_fit(const uint8_t requests[128]) {
  uint16_t size[130] = {1024};
  uint8_t used[130] = {0}, handles[128];
  int blocks = 1, held = 0;
  for (int i = 0; i < 128; i++) {
    int argument = requests[i] >> 1;
    if (requests[i] & 1) {
      if (argument < held) used[handles[argument]] = 0;
      continue;
    }
    int block = 0;
    while (block < blocks && (ticks++, used[block] || size[block] <= argument)) block++;
    if (block == blocks) return -1;
    if (size[block] > argument + 1) {
      size[blocks++] = size[block] - argument - 1;
      size[block] = argument + 1;
    }
    used[block] = 1;
    handles[held++] = block;
  }
  return held;
}
