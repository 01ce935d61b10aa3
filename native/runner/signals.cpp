#include "signals.h"

#include "addresses.h"
#include "buffers.h"
#include "clock.h"
#include "evaluation.h"
#include "pages.h"
#include <cerrno>
#include <csignal>
#include <initializer_list>
#include <sys/time.h>

namespace {

// Maps the page of a device's register as zeroed memory, if the code spells out an address near it.
bool mapRegisterPage(uintptr_t address) {
  Shared &shared = *current.shared;
  const uintptr_t page = pageDown(address);
  if (!current.module->mayBeRegister(address) || shared.registerPageCount == kRegisterPages) return false;
  if (!mapAt(page, pageSize) || !trackPages(page, page + pageSize)) return false;
  shared.registerPages[shared.registerPageCount++] = page;
  return learnPage(address);
}

bool isBelowStack(uintptr_t address, uintptr_t sp) {
  constexpr uintptr_t kReach = 64 * 1024;
  const uintptr_t top = current.inCall ? kRoutineStackTop : kSetupStackTop;
  return sp < top - kStackBytes + kReach && address + kReach >= sp && address < top;
}

void describeAccess(uintptr_t address, Registers at, Fault &fault) {
  const Module &module = *current.module;
  const uintptr_t symbol = (address - module.undefinedStart) / module.undefinedStride;
  if (symbol < module.undefinedCount) {
    fault.kind = FaultKind::UndefinedSymbol;
    fault.number = symbol;
  } else if (isBelowStack(address, at.sp)) {
    fault.kind = FaultKind::StackOverflow;
    fault.number = module.hottestBlock();
    fault.amount = module.steps();
  } else if (isNearBuffers(address) && address != at.pc) {
    fault.kind = FaultKind::BufferOverrun;
    describeOverrun(address, fault);
  } else {
    fault.amount = address;
  }
}

void onFault(int number, siginfo_t *info, void *context) {
  const Delicate delicate;
  const int savedErrno = errno;
  const uintptr_t address = addressOf(info->si_addr);
  const Registers at = registersOf(static_cast<ucontext_t *>(context));
  if (number == SIGSEGV && (learnPage(address) || (current.running && address != at.pc && mapRegisterPage(address)))) {
    errno = savedErrno;
    return;
  }
  if (!current.running) {
    signal(number, SIG_DFL);
    raise(number);
  }
  Fault &fault = beginFault(FaultKind::Signal, at);
  fault.number = number;
  // The processor gives no address for a wild or misaligned one.
  if (number == SIGSEGV && info->si_code == SI_KERNEL)
    fault.amount = -1;
  else if (number == SIGSEGV)
    describeAccess(address, at, fault);
  leave(Status::Faulted);
}

// A call that is blocked, or a set-up, is placed by where it stands and not by its counts.
[[noreturn]] void abandon(Status status, void *context, bool looping) {
  const Registers at = registersOf(static_cast<ucontext_t *>(context));
  if (looping && current.inCall && current.module->blockCount > 0)
    beginUnplacedFault(FaultKind::Overdue).number = current.module->hottestBlock();
  else
    beginFault(FaultKind::Overdue, at).number = -1;
  leave(status);
}

// The timeout is in processor time, so a busy machine cannot make a slow call look like a hang.
void onTick(int number, siginfo_t *, void *context) {
  static uint32_t heartbeat;
  static double since;
  if (!current.running || current.delicate) return;
  const Shared &shared = *current.shared;
  if (shared.stop == kStopNow) leave(Status::Stopped);
  // The driver sends this when the routine has blocked.
  if (number == SIGUSR1) abandon(Status::TimedOut, context, false);
  if (current.inCall && current.module->steps() > shared.request.stepLimit) abandon(Status::Cut, context, true);
  if (number != SIGPROF) return;
  if (heartbeat != shared.heartbeat) {
    heartbeat = shared.heartbeat;
    since = processorSeconds();
  } else if (processorSeconds() - since >= shared.request.timeout) {
    abandon(Status::TimedOut, context, true);
  }
}

// No signal is ever blocked, so leaving a handler needs no system call.
void handle(int number, void (*handler)(int, siginfo_t *, void *)) {
  struct sigaction action {};
  action.sa_sigaction = handler;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER | SA_RESTART;
  sigaction(number, &action, nullptr);
}

void setTimer(int timer, long microseconds) {
  const itimerval period{{0, microseconds}, {0, microseconds}};
  setitimer(timer, &period, nullptr);
}

} // namespace

void installSignalHandlers() {
  const stack_t stack{reserve<uint8_t>(kMegabyte), 0, kMegabyte};
  sigaltstack(&stack, nullptr);
  for (int number : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTRAP, SIGSYS}) handle(number, onFault);
  for (int number : {SIGPROF, SIGALRM, SIGUSR1}) handle(number, onTick);
  // Ticks only while the process runs, so it never wakes a routine that sleeps.
  setTimer(ITIMER_PROF, 10000);
}

void setPromptTimer(bool on) { setTimer(ITIMER_REAL, on ? 100 : 0); }
