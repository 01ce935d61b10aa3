#include <stdint.h>
unsigned long ticks; /* evictions */

int cuckoo(const uint32_t keys[40]) {
  uint32_t table[2][64] = {{0}};
  for (int i = 0; i < 40; i++) {
    uint32_t key = keys[i];
    for (int kicks = 0, side = 0; key; kicks++, side ^= 1) {
      if (kicks == 32) return -1;
      uint32_t *slot = &table[side][side ? key * 0x85EBCA6Bu >> 26 : key % 61], held = *slot;
      if (held == key) break;
      *slot = key;
      key = held;
      if (held) ticks++;
    }
  }
  return 0;
}
