#include <stdint.h>

static volatile int32_t port;

/* A stack machine that stops at the first unknown or unbalanced instruction. */
int interpret(const uint8_t code[480]) {
  int32_t stack[8] = {0};
  int top = 1;
  for (int at = 0; at < 477;) {
    uint8_t op = code[at++];
    if (op == 0x10 && top < 8) stack[top++] = code[at++];
    else if (op == 0x21 && top > 1) top--, stack[top - 1] += stack[top];
    else if (op == 0x35) port = stack[top - 1];
    else if (op == 0x48) stack[top - 1] ^= code[at] << 8 | code[at + 1], at += 2;
    else if (op == 0x7E) stack[top - 1] = port;
    else return -1;
  }
  return stack[0];
}
