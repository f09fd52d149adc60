/* What every part of the C API shares.
 *
 * A function that can fail returns a status, and leaves a message for stillwood_last_error.
 * Output buffers belong to the caller, and come with their capacity in items. Where the caller
 * cannot know the size beforehand, the function also writes it to `size`: call once with a null
 * buffer to learn it. Text is UTF-8. Text returned by pointer lives as long as its model. */
#ifndef STILLWOOD_C_BASE_H
#define STILLWOOD_C_BASE_H

#include <stddef.h>
#include <stdint.h>

#include "stillwood/version.h"

#ifdef __cplusplus
#define STILLWOOD_BEGIN_C extern "C" {
#define STILLWOOD_END_C }
#else
#define STILLWOOD_BEGIN_C
#define STILLWOOD_END_C
#endif

/* Windows calls a DLL's functions without a mark on them, so one header serves either library. */
#ifndef _WIN32
#define STILLWOOD_API __attribute__((visibility("default")))
#elif defined(STILLWOOD_BUILDING_DLL)
#define STILLWOOD_API __declspec(dllexport)
#else
#define STILLWOOD_API
#endif

STILLWOOD_BEGIN_C

/* What a function returns. After any value but STILLWOOD_OK, stillwood_last_error has a message. */
typedef enum stillwood_status {
  STILLWOOD_OK = 0,
  STILLWOOD_INVALID_ARGUMENT = 1,
  STILLWOOD_BAD_MODEL = 2,
  STILLWOOD_IO_ERROR = 3,
  STILLWOOD_CANCELLED = 4,
  STILLWOOD_OUT_OF_MEMORY = 5,
  STILLWOOD_INTERNAL_ERROR = 6
} stillwood_status;

/* A fitted model. It never changes, and any number of threads may use it at once. */
typedef struct stillwood_model stillwood_model;

/* The types of table. */
enum {
  STILLWOOD_DOUBLE = 0,
  STILLWOOD_FLOAT = 1,
  STILLWOOD_SPARSE = 2,
  STILLWOOD_WITH_OFFSETS = 3
};

/* What the values of a feature stand for. */
enum {
  STILLWOOD_NUMBER = 0,
  STILLWOOD_CATEGORY = 1,   /* Codes from 0 up, which can be split into any two sets. */
  STILLWOOD_ORDERED = 2,    /* Codes from 0 up, which are split in their order. */
  STILLWOOD_INSTANT = 3,    /* Seconds since 1970-01-01 00:00 UTC. */
  STILLWOOD_DURATION = 4,   /* Seconds. */
  STILLWOOD_TIME_OF_DAY = 5 /* Seconds since midnight. */
};

/* A view of a matrix. Strides count elements, and may be negative. NaN is a missing value. */
typedef struct stillwood_table {
  const void* data;
  size_t rows;
  size_t columns;
  ptrdiff_t row_stride;
  ptrdiff_t column_stride;
  int type; /* STILLWOOD_DOUBLE or STILLWOOD_FLOAT; sparse.h and boosting.h make the others. */
} stillwood_table;

/* A view of a row-major matrix of doubles. Nothing is copied. */
STILLWOOD_API stillwood_table stillwood_table_of_doubles(const double* data, size_t rows,
                                                         size_t columns);
/* The same for floats. */
STILLWOOD_API stillwood_table stillwood_table_of_floats(const float* data, size_t rows,
                                                        size_t columns);

/* Called on the calling thread about twenty times a second. Return 0 to go on, or else cancel. */
typedef int (*stillwood_progress)(size_t done, size_t total, void* context);

/* How to run a long call. A null pointer, like all zeros, means one thread and no callback. */
typedef struct stillwood_execution {
  int n_jobs; /* Threads; -1 for one per core. */
  stillwood_progress progress;
  void* context;
} stillwood_execution;

/* The message of the calling thread's last failure. */
STILLWOOD_API const char* stillwood_last_error(void);

/* The library's release number, such as "1.2.3". */
STILLWOOD_API const char* stillwood_version(void);

/* The vector instructions in use: "portable", "avx2" or "avx512". */
STILLWOOD_API stillwood_status stillwood_simd_level(const char** name);

STILLWOOD_END_C

#endif
