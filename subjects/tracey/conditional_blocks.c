enum day { MONDAY, TUESDAY, WEDNESDAY, THURSDAY, FRIDAY, SATURDAY, SUNDAY };

static volatile int valve;

static void pulse(int times) {
  while (times-- > 0) valve = !valve;
}

/* Runs the heating for one period; temperature is -100..100. The second decision depends on the first, so the two
 * longest blocks never run together, and adding up the longest branches gives a path that no input takes. */
void conditional_blocks(int temperature, enum day today) {
  int purged = 0;
  if (temperature < -90) {
    pulse(30);
    purged = 1;
  } else if (temperature > 80) {
    pulse(20);
  } else if (temperature != 20) {
    pulse(5);
  }

  if (today == SUNDAY && !purged) {
    pulse(25);
  } else if (today >= SATURDAY) {
    pulse(3);
  }
}
