/* An error handler that no input reaches. EDIT bytes of code and data in it move everything behind it. It is reachable
 * as far as a linker can tell, since longpole would leave out a function that is not, and find nothing moved. */
#include <stdint.h>

#define SPELT(x) #x
#define TEXT(x) SPELT(x)

volatile int failing;
volatile uint8_t failures[1 + EDIT];

__attribute__((noinline)) int fail(void) {
  __asm__ volatile(".rept " TEXT(EDIT) "\nnop\n.endr");
  return failures[EDIT]++;
}
