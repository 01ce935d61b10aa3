import { type Driver, mmapDeclaration } from './standalone.js';

/**
 * Runs each record as a test, with memory in place of these pages of device registers. It declares what it needs of
 * libc under names of its own, so that nothing in the user's code can clash.
 */
export function testDriver(records: number, registerPages: number[]): Driver {
  const mapPage = (page: number): string =>
    `  longpole_mmap((void *)0x${page.toString(16)}UL, 4096, 3 /* read, write */, 0x32 /* private, fixed, anonymous */, -1, 0);\n`;
  const main = `extern int longpole_fork(void) __asm__("fork");
extern int longpole_wait(int *) __asm__("wait");
extern int longpole_fflush(void *) __asm__("fflush");
extern int longpole_memalign(void **, longpole_size, longpole_size) __asm__("posix_memalign");
${mmapDeclaration}

static void *longpole_test_buffer(const void *longpole_from, longpole_size longpole_bytes, longpole_size longpole_alignment) {
  void *longpole_made = 0;
  if (longpole_memalign(&longpole_made, longpole_alignment < 16 ? 16 : longpole_alignment, longpole_bytes)) __builtin_abort();
  return longpole_from ? __builtin_memcpy(longpole_made, longpole_from, longpole_bytes) : __builtin_memset(longpole_made, 0, longpole_bytes);
}
static void longpole_test_call(void (*longpole_invoke)(void)) { longpole_invoke(); }
static void longpole_test_reject(double longpole_by) { __builtin_printf("# misses the precondition by %g\\n", longpole_by); __builtin_exit(1); }
static void longpole_test_uncaught(const char *longpole_what) { __builtin_printf("# uncaught %s\\n", longpole_what); longpole_fflush(0); }

#undef main
/* Each case runs in a process of its own, and so starts from the program's initial state. */
int main(void) {
  static const struct longpole_host longpole_test_host = {longpole_test_buffer, longpole_test_call, longpole_test_reject, longpole_test_uncaught};
  static const unsigned char *const longpole_cases[] = {${[...Array.from({ length: records }, (_, index) => `longpole_case_${index + 1}`), 0].join(', ')}};
  int longpole_i, longpole_failed = 0;
${registerPages.map(mapPage).join('')}  __builtin_printf("1..${records}\\n");
  for (longpole_i = 0; longpole_cases[longpole_i]; longpole_i++) {
    int longpole_status = 1;
    longpole_fflush(0);
    if (longpole_fork() == 0) {
      longpole_run(longpole_cases[longpole_i], &longpole_test_host);
      __builtin_exit(0);
    }
    longpole_wait(&longpole_status);
    __builtin_printf("%sok %d\\n", longpole_status ? "not " : "", longpole_i + 1);
    longpole_failed |= longpole_status != 0;
  }
  return longpole_failed;
}`;
  return { main };
}
