// The evaluation in progress, and the ways out of it.
#pragma once
#include "../protocol.h"
#include "module.h"
#include <csetjmp>

struct Evaluation {
  Shared *shared;
  const Module *module;
  uint32_t slot;
  // Whether the routine or its set-up has control, and so may be abandoned; and whether the routine itself does.
  volatile bool running, inCall;
  // The runner is changing its own records on the routine's behalf, and must not be abandoned half way.
  volatile int delicate;
  jmp_buf exit;
};

extern Evaluation current;

struct Delicate {
  Delicate() { current.delicate = current.delicate + 1; }
  ~Delicate() { current.delicate = current.delicate - 1; }
};

[[noreturn]] void leave(Status status);

// Starts the slot's fault report, placed at the innermost frame of the routine's own code.
Fault &beginFault(FaultKind kind, Registers at);
// The same, from a function that the routine called.
Fault &beginFault(FaultKind kind);
// The same, for damage found after the call.
Fault &beginUnplacedFault(FaultKind kind);

template <size_t size> void copyText(char (&to)[size], const char *from) {
  size_t length = 0;
  for (; from && from[length] && length < size - 1; length++) to[length] = from[length];
  to[length] = '\0';
}
