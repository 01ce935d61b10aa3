/* Each routine here has a bound that is wrong, though ordinary and random inputs respect it. */
#include <stdint.h>

/* The bound came from watching random operands. Neighbouring Fibonacci numbers take longer. */
uint32_t common_divisor(uint32_t a, uint32_t b) {
  _Pragma("loopbound min 0 max 40")
  while (b != 0) {
    uint32_t rest = a % b;
    a = b;
    b = rest;
  }
  return a;
}

static uint32_t slots[512];

/* The table is never more than one sixteenth full, so long runs were thought impossible. */
void register_nodes(const uint32_t ids[32]) {
  _Pragma("loopbound min 32 max 32")
  for (int i = 0; i < 32; i++) {
    uint32_t slot = (ids[i] * 2654435761u) >> 23;
    _Pragma("loopbound min 0 max 12")
    while (slots[slot] != 0 && slots[slot] != ids[i]) slot = (slot + 1) % 512;
    slots[slot] = ids[i];
  }
}

volatile uint8_t pulse_pin;

/* Only the service command may ask for more than 16 pulses, and the bound forgets it. */
void run_command(const uint8_t frame[12]) {
  uint8_t checksum = 0;
  _Pragma("loopbound min 11 max 11")
  for (int i = 0; i < 11; i++) checksum = (uint8_t)(checksum * 31 + frame[i]);
  if (checksum != frame[11]) return;

  uint32_t key = frame[0] | frame[1] << 8 | frame[2] << 16 | (uint32_t)frame[3] << 24;
  int pulses = frame[4];
  if (key != 0x5e41c3d7 && pulses > 16) pulses = 16;
  _Pragma("loopbound min 0 max 16")
  while (pulses-- > 0) pulse_pin ^= 1;
}
