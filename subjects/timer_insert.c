/* A scheduler's queue of timers, as a list in order of expiry. Equal times fire in the order they were set. */
#include <stddef.h>
#include <stdint.h>

struct timer {
  struct timer *next;
  uint32_t due;
};

static struct timer *queue;
static uint32_t now;

void timer_insert(struct timer *timer, uint16_t delay) {
  struct timer **link = &queue;
  /* Times are compared by their distance from now, so the clock may wrap. */
  while (*link != NULL && (*link)->due - now <= delay) link = &(*link)->next;
  timer->due = now + delay;
  timer->next = *link;
  *link = timer;
}
