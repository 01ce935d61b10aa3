#include <stdint.h>
unsigned long ticks; /* links followed */

static uint8_t parent[64];

static int root(int node) {
  while (parent[node] != node) node = parent[node], ticks++;
  return node;
}

int union_find(const uint8_t from[96], const uint8_t to[96]) {
  int groups = 64;
  for (int i = 0; i < 64; i++) parent[i] = i;
  for (int i = 0; i < 96; i++) {
    int a = root(from[i] & 63), b = root(to[i] & 63);
    if (a != b) parent[a] = b, groups--;
  }
  return groups;
}
