#include "evaluation.h"

#include "addresses.h"
#include <algorithm>
#include <sys/syscall.h>
#include <unwind.h>

Evaluation current;

namespace {

volatile bool unwinding;

_Unwind_Reason_Code visitFrame(_Unwind_Context *frame, void *found) {
  const uintptr_t call = _Unwind_GetIP(frame) - 1;
  if (!current.module->holdsCode(call)) return _URC_NO_REASON;
  *static_cast<uintptr_t *>(found) = call;
  return _URC_END_OF_STACK;
}

// After a jump to nowhere, or on a damaged stack, the nearest return address is the best that can be had.
uintptr_t nearestReturn(Registers at) {
  const Module &module = *current.module;
  if (module.holdsCode(at.returnAddress)) return at.returnAddress - 1;
  const uintptr_t top = current.inCall ? kRoutineStackTop : kSetupStackTop;
  if (at.sp >= top || top - at.sp > kStackBytes) return 0;
  const uintptr_t end = std::min(top, at.sp + pageSize);
  for (auto *word = reinterpret_cast<uintptr_t *>(at.sp & ~uintptr_t{7}); addressOf(word) < end; word++)
    if (module.holdsCode(*word)) return *word - 1;
  return 0;
}

// A fault inside a library belongs to the line that called it.
uintptr_t innermostFrame(Registers at) {
  if (current.module->holdsCode(at.pc)) return at.pc;
  // The unwinder itself has faulted, and `at` is its own place.
  if (unwinding) return 0;
  // Libraries and the runner lie above 4 GB; an undefined symbol or a null pointer does not.
  if (at.pc <= UINT32_MAX) return nearestReturn(at);
  uintptr_t found = 0;
  unwinding = true;
  _Unwind_Backtrace(visitFrame, &found);
  unwinding = false;
  return found;
}

} // namespace

void leave(Status status) {
  current.running = false;
  current.inCall = false;
  unwinding = false;
  current.delicate = 0;
  current.shared->status[current.slot] = status;
  _longjmp(current.exit, 1);
}

Fault &beginUnplacedFault(FaultKind kind) {
  // A static constructor has failed. There is no input to blame, so the driver is left to report the runner's death.
  if (!current.running) syscall(SYS_exit_group, 1);
  current.delicate = current.delicate + 1;
  Fault &fault = current.shared->fault[current.slot];
  fault.kind = kind;
  fault.number = fault.line = fault.pc = 0;
  fault.amount = fault.size = 0;
  fault.text[0] = fault.file[0] = '\0';
  return fault;
}

Fault &beginFault(FaultKind kind, Registers at) {
  Fault &fault = beginUnplacedFault(kind);
  if (const uintptr_t pc = innermostFrame(at)) fault.pc = pc - current.module->bias;
  return fault;
}

Fault &beginFault(FaultKind kind) { return beginFault(kind, {UINTPTR_MAX, 0, 0}); }
