/* A CAN receive interrupt: passes a frame through the acceptance filters into each mailbox that wants it. */
#include <stdint.h>

#define CAN_FILTERS 12

struct can_frame {
  uint32_t id : 29;
  uint32_t extended : 1;
  uint32_t remote : 1;
  uint8_t len;
  uint8_t data[8];
};

static struct {
  uint32_t id, mask;
  uint8_t extended;
} filters[CAN_FILTERS];
static uint8_t filter_count;

struct can_frame can_mailboxes[CAN_FILTERS];

int can_receive(const struct can_frame *frame) {
  int delivered = 0;
  for (int i = 0; i < filter_count; i++) {
    if (filters[i].extended != frame->extended || ((frame->id ^ filters[i].id) & filters[i].mask) != 0) continue;
    can_mailboxes[i].id = frame->id;
    can_mailboxes[i].len = frame->remote ? 0 : frame->len;
    for (int byte = 0; byte < can_mailboxes[i].len; byte++) can_mailboxes[i].data[byte] = frame->data[byte];
    delivered++;
  }
  return delivered;
}
