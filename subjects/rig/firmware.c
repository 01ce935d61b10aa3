/* The board's half of an example rig, for an ATmega328P at 16 MHz. It reads an input from the serial port, times one
 * call with Timer 1, and sends the cycles back. A request is n, then n values; values and answers are 16 bits, low
 * byte first. An answer of 0 means that the timer overflowed. */
#include <avr/io.h>
#include <stdint.h>

void insertion_sort(int *a, int n);

static int values[255];

static uint8_t receive(void) {
  loop_until_bit_is_set(UCSR0A, RXC0);
  return UDR0;
}

static void send(uint8_t byte) {
  loop_until_bit_is_set(UCSR0A, UDRE0);
  UDR0 = byte;
}

static void nothing(int *a, int n) {}

/* One copy of this code times both the routine and `nothing`, so its own cycles cancel. */
static __attribute__((noinline, noclone)) uint16_t timed(void (*volatile routine)(int *, int), int n) {
  TCNT1 = 0;
  TIFR1 = _BV(TOV1);
  routine(values, n);
  uint16_t cycles = TCNT1;
  return bit_is_set(TIFR1, TOV1) ? 0 : cycles;
}

int main(void) {
  UBRR0 = 0; /* 1,000,000 baud */
  UCSR0B = _BV(RXEN0) | _BV(TXEN0);
  TCCR1B = _BV(CS10);
  /* The four cycles of a return belong to the routine. */
  const uint16_t overhead = timed(nothing, 0) - 4;
  for (;;) {
    uint8_t n = receive();
    for (uint8_t i = 0; i < n; i++) {
      uint8_t low = receive();
      values[i] = low | (uint16_t)receive() << 8;
    }
    uint16_t cycles = timed(insertion_sort, n);
    if (cycles > 0) cycles -= overhead;
    send(cycles);
    send(cycles >> 8);
  }
}
