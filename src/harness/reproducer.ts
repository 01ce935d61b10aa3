/** The end of a stand-alone program that times one input, on a desktop or on a board with no operating system. */
import { type Driver, mmapDeclaration } from './standalone.js';

/** Goes before the user's sources, where a reader looks first. */
const hooks = `/* Hooks. Define them here, with -D, or in a header given with -include.
 *   LONGPOLE_CYCLES()              Reads a counter that counts up, such as DWT->CYCCNT. One wrap of its type is allowed for.
 *   LONGPOLE_PREPARE()             Runs first: start the counter here.
 *   LONGPOLE_REPORT(call, cycles)  Is told of each call, from 1. The default prints it.
 *   LONGPOLE_ALLOCATE(bytes)       Gives the memory for a buffer. The default is malloc.
 *   LONGPOLE_NO_MAIN               Leaves out main. Call \`unsigned long longpole_reproduce(void)\` once after reset;
 *                                  it returns the cycles of the dearest call. */`;

const defaults = `#ifndef LONGPOLE_CYCLES
#if defined __x86_64__ || defined __i386__
#define LONGPOLE_CYCLES() __extension__({ unsigned long long longpole_ticks; __asm__ __volatile__("lfence" : : : "memory"); longpole_ticks = __builtin_ia32_rdtsc(); __asm__ __volatile__("lfence" : : : "memory"); longpole_ticks; })
#elif defined __aarch64__
#define LONGPOLE_CYCLES() __extension__({ unsigned long longpole_ticks; __asm__ __volatile__("isb; mrs %0, cntvct_el0; isb" : "=r"(longpole_ticks) : : "memory"); longpole_ticks; })
#else
#error "Define LONGPOLE_CYCLES() to read this machine's cycle counter. See the top of this file."
#endif
#endif
#ifndef LONGPOLE_PREPARE
#define LONGPOLE_PREPARE() ((void)0)
#endif
#ifndef LONGPOLE_REPORT
#define LONGPOLE_REPORT(call, cycles) __builtin_printf("call %lu: %lu ticks\\n", call, cycles)
#endif
#ifndef LONGPOLE_ALLOCATE
#define LONGPOLE_ALLOCATE(bytes) __builtin_malloc(bytes)
#endif`;

const main = `${defaults}

static unsigned long longpole_overhead, longpole_calls, longpole_dearest;

static unsigned long longpole_time(void (*longpole_invoke)(void)) {
  __typeof__(LONGPOLE_CYCLES()) longpole_start = LONGPOLE_CYCLES();
  longpole_invoke();
  return (unsigned long)(__typeof__(longpole_start))(LONGPOLE_CYCLES() - longpole_start);
}
/* Through a pointer, so that the routine and the empty call are timed by the same instructions. */
static unsigned long (*volatile longpole_timer)(void (*)(void)) = longpole_time;

static void longpole_timed_call(void (*longpole_invoke)(void)) {
  unsigned long longpole_cycles = longpole_timer(longpole_invoke);
  longpole_cycles = longpole_cycles > longpole_overhead ? longpole_cycles - longpole_overhead : 0;
  if (longpole_cycles > longpole_dearest) longpole_dearest = longpole_cycles;
  longpole_calls++;
  LONGPOLE_REPORT(longpole_calls, longpole_cycles);
}

/* A buffer of usual alignment has no spare byte, so that a sanitiser sees an overrun. */
static void *longpole_new_buffer(const void *longpole_from, __SIZE_TYPE__ longpole_bytes, __SIZE_TYPE__ longpole_alignment) {
  __SIZE_TYPE__ longpole_spare = longpole_alignment > __alignof__(long double) ? longpole_alignment - 1 : 0;
  char *longpole_made = (char *)LONGPOLE_ALLOCATE(longpole_bytes + longpole_spare);
  if (!longpole_made && longpole_bytes) __builtin_trap();
  longpole_made += -(__UINTPTR_TYPE__)longpole_made & longpole_spare;
  return longpole_from ? __builtin_memcpy(longpole_made, longpole_from, longpole_bytes) : __builtin_memset(longpole_made, 0, longpole_bytes);
}

/* The input no longer meets --require. */
static void longpole_rejected(double longpole_by) { (void)longpole_by; __builtin_trap(); }
static void longpole_thrown(const char *longpole_what) { (void)longpole_what; __builtin_trap(); }

#ifdef __cplusplus
extern "C"
#endif
unsigned long longpole_reproduce(void) {
  static const struct longpole_host longpole_timing_host = {longpole_new_buffer, longpole_timed_call, longpole_rejected, longpole_thrown};
  int longpole_i;
  LONGPOLE_PREPARE();
  for (longpole_i = 0; longpole_i < 8; longpole_i++) {
    unsigned long longpole_cycles = longpole_timer(longpole_empty);
    if (longpole_i == 0 || longpole_cycles < longpole_overhead) longpole_overhead = longpole_cycles;
  }
  longpole_run(longpole_case_1, &longpole_timing_host);
  return longpole_dearest;
}

#undef main
#ifndef LONGPOLE_NO_MAIN
int main(void) {
  longpole_reproduce();
  return 0;
}
#endif`;

/** Stands in for device registers under Linux, wherever the runner would, unless something lies there already. */
function registersText(windows: number[]): string {
  if (windows.length === 0) return '';
  return `#ifdef __linux__
${mmapDeclaration}
/* The code names addresses in these 64 KB windows, so device registers may lie there. */
__attribute__((__constructor__)) static void longpole_map_registers(void) {
  static const unsigned long longpole_windows[] = {${windows.map((window) => `0x${window.toString(16)}0000`).join(', ')}, 0};
  const unsigned long *longpole_at;
  for (longpole_at = longpole_windows; *longpole_at; longpole_at++)
    longpole_mmap((void *)*longpole_at, 65536, 3 /* read, write */, 0x100022 /* private, anonymous, fixed if free */, -1, 0);
}
#endif
`;
}

/** `windows` are the upper 16 bits of the addresses at which device registers may lie. */
export function reproducerDriver(windows: number[]): Driver {
  return { preface: hooks, main: registersText(windows) + main };
}
