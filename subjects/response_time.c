/* Admission control: the response time of the last of n fixed-priority tasks, by iteration to a fixed point. */
#include <stdint.h>

struct task {
  uint16_t cost;
  uint16_t period;
};

/* Returns 0 if the task would miss its deadline, which is its period. */
uint32_t response_time(const struct task *tasks, int n) {
  const struct task *own = &tasks[n - 1];
  for (uint32_t response = own->cost; response <= own->period;) {
    uint32_t demand = own->cost;
    for (int i = 0; i < n - 1; i++) demand += (response + tasks[i].period - 1) / tasks[i].period * tasks[i].cost;
    if (demand == response) return response;
    response = demand;
  }
  return 0;
}
