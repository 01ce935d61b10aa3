/* Prints the ticks of the input on standard input. */
#include <stdio.h>

int main(void) {
  static unsigned char input[INPUT_BYTES];
  if (fread(input, 1, sizeof input, stdin) != sizeof input) return 1;
  printf("%lu\n", run_routine(input));
  return 0;
}
