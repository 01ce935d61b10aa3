static volatile int counter;

/* Goes round as often as it is told to: 1..10000 times. */
void simple_loop(int times) {
  for (int i = 0; i < times; i++) counter++;
}
