static volatile int work;

static void reward(int amount) {
  while (amount-- > 0) work++;
}

/* Mitchell, Forrest and Holland's royal road: work is done only for whole blocks of 4, 8, 16 or 32 set flags. No single
 * flag shows the way, but two inputs with different blocks can be crossed into one with both. */
void royal_road(const _Bool flags[32]) {
  for (int size = 4; size <= 32; size *= 2) {
    for (int first = 0; first < 32; first += size) {
      int set = 0;
      for (int i = first; i < first + size; i++) set += flags[i];
      if (set == size) reward(size);
    }
  }
}
