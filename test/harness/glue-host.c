/* Runs one record through generated glue, and prints what the glue asks of its host. */
#include "../../native/glue.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void longpole_run(const unsigned char *, const struct longpole_host *);
void longpole_empty(void);

static void *buffer(const void *contents, size_t bytes, size_t alignment) {
  void *storage = aligned_alloc(4096, bytes + 4096);
  memset(storage, 0xAA, bytes + 4096);
  fprintf(stderr, "%zu/%zu ", bytes, alignment);
  return contents ? memcpy(storage, contents, bytes) : memset(storage, 0, bytes);
}

static void measure(void (*call)(void)) { call(); }

static void reject(double distance) {
  printf("rejected %g", distance);
  exit(0);
}

static void uncaught(const char *description) {
  printf("uncaught %s", description);
  exit(0);
}

int __wrap_main(void) {
  static _Alignas(8) unsigned char record[1 << 20];
  static const struct longpole_host host = {buffer, measure, reject, uncaught};
  fread(record, 1, sizeof record, stdin);
  longpole_empty();
  longpole_run(record, &host);
  exit(0);
}
