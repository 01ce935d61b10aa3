/* A serial console that takes one byte per interrupt, and splits the line into words when it ends. */
#include <stdint.h>

#define CONSOLE_LINE 24
#define CONSOLE_WORDS 8

struct console {
  char line[CONSOLE_LINE + 1];
  uint8_t used;
  uint8_t echo;
  const char *words[CONSOLE_WORDS];
};

void console_init(struct console *console) {
  console->used = 0;
  console->echo = 1;
}

static int split_words(struct console *console) {
  int count = 0;
  for (int i = 0; i < console->used && count < CONSOLE_WORDS; i++) {
    if (console->line[i] == ' ') console->line[i] = '\0';
    else if (i == 0 || console->line[i - 1] == '\0') console->words[count++] = console->line + i;
  }
  return count;
}

/* Returns the number of words once a line is complete, and -1 until then. */
int line_feed(struct console *console, uint8_t byte) {
  if (byte == '\r' || byte == '\n') {
    console->line[console->used] = '\0';
    int count = split_words(console);
    console->used = 0;
    return count;
  }
  if (byte == '\b') console->used -= console->used > 0;
  else if (byte >= ' ' && byte <= '~' && console->used < CONSOLE_LINE) console->line[console->used++] = (char)byte;
  return -1;
}
