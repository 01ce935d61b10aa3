#include "evaluation.h"

#include "addresses.h"
#include <algorithm>
#include <sys/syscall.h>

Evaluation current;

namespace {

// A fault inside libc belongs to its caller, whose return address is the nearest one on the stack. Scanning for it is
// quicker than unwinding, and safe on a damaged stack.
uintptr_t innermostFrame(Registers at) {
  constexpr size_t kDeepestLibraryFrames = 64 * 1024;
  const Module &module = *current.module;
  if (module.holdsCode(at.pc)) return at.pc;
  if (module.holdsCode(at.returnAddress)) return at.returnAddress - 1;
  const uintptr_t top = current.inCall ? kRoutineStackTop : kSetupStackTop;
  if (at.sp >= top || top - at.sp > kStackBytes) return 0;
  const uintptr_t end = std::min(top, at.sp + kDeepestLibraryFrames);
  for (auto *word = reinterpret_cast<uintptr_t *>(at.sp & ~uintptr_t{7}); addressOf(word) < end; word++)
    if (module.holdsCode(*word)) return *word - 1;
  return 0;
}

} // namespace

void leave(Status status) {
  current.running = current.inCall = false;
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

Fault &beginFault(FaultKind kind) { return beginFault(kind, {0, addressOf(__builtin_frame_address(0)), 0}); }
