#include <stdint.h>

static volatile int32_t raised, cleared, level;

/* Most readings are out of range, and the band between the two limits is narrow. */
void alarms(const int32_t readings[300]) {
  for (int i = 0; i < 300; i++) {
    if (readings[i] < 0 || readings[i] > 4095) continue;
    if (readings[i] > 3900) raised++, level = readings[i];
    else if (readings[i] > 3800) cleared++;
  }
}
