/* The contract between the runner and the glue generated for a routine. The glue has this text in front of it and
 * follows the user's source, so it is valid C89 and C++ and includes nothing. */
#ifndef LONGPOLE_GLUE_H
#define LONGPOLE_GLUE_H

struct longpole_host {
  /* Guarded storage that lasts for this evaluation: a copy of `contents`, or zeros when that is null. */
  void *(*longpole_buffer)(const void *, __SIZE_TYPE__ /* bytes */, __SIZE_TYPE__ /* alignment */);
  /* Counts or times one call, made by a function that does nothing but pass arguments through a volatile pointer. */
  void (*longpole_measure)(void (*)(void));
  /* Ends the evaluation: the input is this far (above zero) from meeting the precondition. */
  void (*longpole_reject)(double);
  /* Ends the evaluation: nothing caught the exception with this description. Called from the terminate handler. */
  void (*longpole_uncaught)(const char *);
};

/* Marks what a call passes through on its way to the routine. It stays in the cache when the routine's own code and
 * data are flushed, so that its misses are not charged to the routine; and no fault is placed in it. */
#ifndef __linux__
#define LONGPOLE_CALL_CODE
#define LONGPOLE_CALL_DATA
#else
#define LONGPOLE_CALL_CODE __attribute__((__section__("longpole_call_code")))
#define LONGPOLE_CALL_DATA __attribute__((__section__("longpole_call_data")))
#endif

/* The glue exports, with C linkage and default visibility:
 *   void longpole_run(const unsigned char *record, const struct longpole_host *host);
 *     writes the inputs, runs the set-up, and calls longpole_measure once for each call of the routine;
 *   void longpole_empty(void);
 *     calls an empty function through a volatile pointer, which measures the overhead of a call.
 * Functions whose names contain "longpole_" are never counted.
 *
 * A build with probes also has `double longpole_probes[]` (hidden; defined at link time). It is zeroed before the
 * first call, and its non-zero readings are reported when longpole_run returns. */

#endif
