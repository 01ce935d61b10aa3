// The serialised counters: the timestamp counter, or core cycles where the kernel lets a process read them.
#pragma once
#include <cstdint>

// Returns false when the kernel does not grant the core's cycle counter.
bool useCoreCycles();

double measureTicksPerSecond();

// The ticks that one call of `invoke` takes, reads of the counter included; negative if the counter was taken away.
int64_t timeCall(void (*invoke)());
