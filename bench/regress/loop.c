/* Times the routine as benchmark.js times a function: samples of many calls each, one after another.
 * loop INPUT SAMPLES SECONDS prints the seconds for one call in each sample. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

int routine(const uint8_t *data);
static uint8_t data[416];

static double secondsFor(long calls) {
  struct timespec start, end;
  clock_gettime(CLOCK_MONOTONIC, &start);
  while (calls--) routine(data);
  clock_gettime(CLOCK_MONOTONIC, &end);
  return end.tv_sec - start.tv_sec + (end.tv_nsec - start.tv_nsec) * 1e-9;
}

int main(int argc, char **argv) {
  FILE *input = argc == 4 ? fopen(argv[1], "rb") : NULL;
  if (!input || fread(data, sizeof data, 1, input) != 1) return 2;
  const int samples = atoi(argv[2]);
  secondsFor(100);
  const long calls = 1 + atof(argv[3]) / samples / (secondsFor(500) / 500);
  for (int i = 0; i < samples; i++) printf("%g\n", secondsFor(calls) / calls);
}
