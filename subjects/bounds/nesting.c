/* Its bounds are in longpole.yaml. */
#define MAX_NESTING 6

/* Skips one bracketed list. Returns where it ends, or null if it is cut short or nested too deeply. */
static const char *skip_list(const char *text, int nesting) {
  if (nesting > MAX_NESTING) return 0;
  while (text && *text != ']') {
    if (!*text) return 0;
    text = *text == '[' ? skip_list(text + 1, nesting + 1) : text + 1;
  }
  return text ? text + 1 : 0;
}

int is_list(const char *text) { return *text == '[' && skip_list(text + 1, 1); }
