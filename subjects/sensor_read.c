/* Reads a sensor through a vendor's driver, and a register for its range. Neither exists on the host. */
#include <stdbool.h>
#include <stdint.h>

struct adc_registers {
  volatile uint32_t status;
  volatile uint32_t range;
};
#define ADC ((struct adc_registers *)0x40012000)

void hal_adc_start(int channel);
bool hal_adc_ready(void);
uint16_t hal_adc_value(void);

#define SAMPLES 5
#define MAX_POLLS 4

/* The median of five samples in millivolts, or -1 if the converter does not answer. */
int32_t sensor_read(int channel) {
  uint16_t sorted[SAMPLES];
  for (int taken = 0; taken < SAMPLES; taken++) {
    hal_adc_start(channel);
    for (int polls = 1; !hal_adc_ready(); polls++) {
      if (polls == MAX_POLLS) return -1;
    }
    uint16_t sample = hal_adc_value();
    int at = taken;
    for (; at > 0 && sorted[at - 1] > sample; at--) sorted[at] = sorted[at - 1];
    sorted[at] = sample;
  }
  return sorted[SAMPLES / 2] * 3300 / (4096 << ADC->range);
}
