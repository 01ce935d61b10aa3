// Storage for pointer arguments. A counted build's lies against a guard, with canaries on the other side. A timed
// build's has slack around it, because libc slows down near the edge of a mapping.
#pragma once
#include "../protocol.h"

void resetBuffers();
void *takeBuffer(const void *contents, size_t size, size_t alignment);

// Ends the evaluation if a canary has changed.
void checkBuffers();

bool isNearBuffers(uintptr_t address);
// Says which buffer an access at `address` strayed from, and how far.
void describeOverrun(uintptr_t address, Fault &fault);

void flushBuffers();
