#include <stdint.h>

static volatile uint8_t out[1600];

int escape(const uint8_t in[400]) {
  int n = 0;
  for (int i = 0; i < 400; i++) {
    if (in[i] == '<') out[n++] = '&', out[n++] = 'l', out[n++] = 't', out[n++] = ';';
    else if (in[i] == '"') out[n++] = '\\', out[n++] = '"';
    else if (in[i] == '\n') out[n++] = '\r', out[n++] = '\n', out[n++] = '\t';
    else out[n++] = in[i];
  }
  return n;
}
