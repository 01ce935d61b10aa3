/* The sending side of the protocol in transport.yaml. It gives the right outputs, and misses one deadline.
 *
 * A second timeout with four or more segments in flight suggests damaged buffers, so the pool is marked for an audit.
 * The acknowledgement that reopens the window then does all of it at once. With -DAUDIT_WHEN_IDLE it leaves that to
 * transport_idle. */
#include <stdint.h>
#include <string.h>

enum { NUMBERS = 8, SEGMENT_BYTES = 256, RETRY_LIMIT = 3, AUDIT_PASSES = 16 };
enum phase { CLOSED, CONNECTING, ESTABLISHED };
enum unit { UNIT_CR, UNIT_DT };
enum notice { NOTICE_CONNECTED, NOTICE_TOO_LONG, NOTICE_DISCONNECTED };

struct segment {
  uint16_t length, checksum;
  uint8_t data[SEGMENT_BYTES];
};

struct connection {
  enum phase phase;
  int size, credit, first, in_flight, timeouts, audit_due;
  uint32_t pool_crc;
  struct segment pool[NUMBERS];
};

void network_send(enum unit unit, int value);
void user_notify(enum notice notice);

static uint16_t fletcher(const uint8_t *data, int length) {
  unsigned low = 0, high = 0;
  for (int i = 0; i < length; i++) high += low += data[i];
  return (uint16_t)(high % 255 << 8 | low % 255);
}

static void audit_pool(struct connection *c) {
  const volatile uint8_t *bytes = (const volatile uint8_t *)c->pool;
  uint32_t crc = ~0u;
  for (int pass = 0; pass < AUDIT_PASSES; pass++) {
    for (size_t i = 0; i < sizeof c->pool; i++) {
      crc ^= bytes[i];
      for (int bit = 0; bit < 8; bit++) crc = crc >> 1 ^ (0xEDB88320u & -(crc & 1));
    }
  }
  c->pool_crc = crc;
  c->audit_due = 0;
}

static void drop(struct connection *c) {
  c->phase = CLOSED;
  user_notify(NOTICE_DISCONNECTED);
}

void transport_connect(struct connection *c, int size) {
  if (c->phase != CLOSED) return;
  c->phase = CONNECTING;
  c->size = size;
  c->first = c->in_flight = c->timeouts = c->audit_due = 0;
  network_send(UNIT_CR, size);
}

void transport_on_confirm(struct connection *c, int size, int credit) {
  if (c->phase != CONNECTING) return;
  if (size > c->size || credit == 0) {
    drop(c);
    return;
  }
  c->phase = ESTABLISHED;
  c->size = size;
  c->credit = credit;
  c->timeouts = 0;
  user_notify(NOTICE_CONNECTED);
}

void transport_send(struct connection *c, const uint8_t *data, int length) {
  if (c->phase != ESTABLISHED || c->in_flight >= c->credit) return;
  if (length > c->size) {
    user_notify(NOTICE_TOO_LONG);
    return;
  }
  int number = (c->first + c->in_flight++) % NUMBERS;
  struct segment *segment = &c->pool[number];
  memcpy(segment->data, data, length);
  segment->length = length;
  segment->checksum = fletcher(segment->data, length);
  network_send(UNIT_DT, number);
}

void transport_on_ack(struct connection *c, int expected, int credit) {
  if (c->phase != ESTABLISHED) return;
  int freed = (expected - c->first + NUMBERS) % NUMBERS;
  if (freed > c->in_flight) {
    drop(c);
    return;
  }
  for (int i = 0; i < freed; i++) c->pool[(c->first + i) % NUMBERS].length = 0;
  c->first = expected;
  c->in_flight -= freed;
  c->credit = credit;
  c->timeouts = 0;
#ifndef AUDIT_WHEN_IDLE
  if (c->audit_due && c->in_flight < credit) audit_pool(c);
#endif
}

void transport_on_timer(struct connection *c) {
  if (c->phase == CLOSED || (c->phase == ESTABLISHED && c->in_flight == 0)) return;
  if (c->timeouts++ == RETRY_LIMIT) {
    drop(c);
  } else if (c->phase == CONNECTING) {
    network_send(UNIT_CR, c->size);
  } else {
    if (c->timeouts == 2 && c->in_flight >= 4) c->audit_due = 1;
    for (int i = 0; i < c->in_flight; i++) network_send(UNIT_DT, (c->first + i) % NUMBERS);
  }
}

void transport_on_disconnect(struct connection *c) {
  if (c->phase != CLOSED) drop(c);
}

void transport_idle(struct connection *c) {
  if (c->audit_due) audit_pool(c);
}
