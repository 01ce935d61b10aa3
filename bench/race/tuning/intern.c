#include <stdint.h>
unsigned long ticks; /* bytes compared */

/* Puts 24 names of 6 bytes into a chained table by their FNV-1a hash, and counts the distinct ones. */
int intern(const uint8_t names[144]) {
  int first[32], next[24], distinct = 0;
  for (int i = 0; i < 32; i++) first[i] = -1;
  for (int i = 0; i < 24; i++) {
    uint32_t hash = 2166136261u;
    for (int k = 0; k < 6; k++) hash = (hash ^ names[6 * i + k]) * 16777619u;
    int other = first[hash >> 27];
    for (; other >= 0; other = next[other]) {
      int k = 0;
      while (k < 6 && (ticks++, names[6 * i + k] == names[6 * other + k])) k++;
      if (k == 6) break;
    }
    if (other >= 0) continue;
    next[i] = first[hash >> 27];
    first[hash >> 27] = i;
    distinct++;
  }
  return distinct;
}
