/* The assertions of the C tests. */
#ifndef STILLWOOD_TESTS_CHECK_H
#define STILLWOOD_TESTS_CHECK_H

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "stillwood/stillwood.h"

__attribute__((noreturn)) static inline void fail_at(const char* what, const char* file, int line) {
  (void)fprintf(stderr, "%s:%d: %s (last error: %s)\n", file, line, what, stillwood_last_error());
  abort();
}

#define CHECK(condition) ((condition) ? (void)0 : fail_at(#condition, __FILE__, __LINE__))
#define OK(call) CHECK((call) == STILLWOOD_OK)
/* The call fails with this status, and a message that holds these words. */
#define FAILS(call, status, words) \
  CHECK((call) == (status) && strstr(stillwood_last_error(), words))
#define REFUSED(call, words) FAILS(call, STILLWOOD_INVALID_ARGUMENT, words)

#endif
