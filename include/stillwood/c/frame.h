/* Tables with typed columns, such as text and dates, and records of named values. They are read by
 * the code that reads Python's frames, so one table gives one model. See docs/tables.md. */
#ifndef STILLWOOD_C_FRAME_H
#define STILLWOOD_C_FRAME_H

#include "stillwood/c/fit.h"
#include "stillwood/data/arrow_abi.h"

STILLWOOD_BEGIN_C

/* A table of named, typed columns of equal length. Names and text are copied. Other arrays are not,
 * and must outlive the frame. An argument `missing` is either null, or has one byte for each row,
 * which is not 0 if the value is missing. */
typedef struct stillwood_frame stillwood_frame;

/* Makes a frame with no columns. */
STILLWOOD_API stillwood_status stillwood_frame_create(stillwood_frame** frame);
/* Frees the frame. */
STILLWOOD_API void stillwood_frame_free(stillwood_frame* frame);
/* Gives the numbers of rows and columns. */
STILLWOOD_API stillwood_status stillwood_frame_shape(const stillwood_frame* frame, size_t* rows,
                                                     size_t* columns);

/* Adds a column of doubles. NaN is missing. */
STILLWOOD_API stillwood_status stillwood_frame_add_numbers(stillwood_frame* frame, const char* name,
                                                           const double* values, size_t size);
/* Adds a column of integers. */
STILLWOOD_API stillwood_status stillwood_frame_add_integers(stillwood_frame* frame,
                                                            const char* name, const int64_t* values,
                                                            const uint8_t* missing, size_t size);
/* Adds a column of booleans. 0 is false, and any other byte is true. */
STILLWOOD_API stillwood_status stillwood_frame_add_booleans(stillwood_frame* frame,
                                                            const char* name, const uint8_t* values,
                                                            const uint8_t* missing, size_t size);
/* Adds a column of UTF-8 strings. A null pointer and a blank string are missing. */
STILLWOOD_API stillwood_status stillwood_frame_add_text(stillwood_frame* frame, const char* name,
                                                        const char* const* values, size_t size);
/* Adds a column of categories, as indices into `entries`. A negative index is missing. If the
 * categories are `ordered`, the entries go from the lowest up. */
STILLWOOD_API stillwood_status stillwood_frame_add_dictionary(stillwood_frame* frame,
                                                              const char* name,
                                                              const int32_t* indices, size_t size,
                                                              const char* const* entries,
                                                              size_t n_entries, int ordered);
/* Adds a column of times. `kind` is STILLWOOD_INSTANT, STILLWOOD_DURATION or STILLWOOD_TIME_OF_DAY,
 * and `ticks_per_second` is 1, 1000 and so on. Instants with a `zone` ("UTC", "+01:00",
 * "Europe/Brussels") count from 1970 in UTC. With a null zone, they are local times of an unknown
 * place. */
STILLWOOD_API stillwood_status stillwood_frame_add_times(stillwood_frame* frame, const char* name,
                                                         const int64_t* ticks,
                                                         const uint8_t* missing, size_t size,
                                                         int kind, int64_t ticks_per_second,
                                                         const char* zone);

/* Adds the columns of an Arrow record batch, or the one column of any other array. The frame takes
 * the array over, and marks it as released. The schema stays yours. */
STILLWOOD_API stillwood_status stillwood_frame_add_arrow(stillwood_frame* frame,
                                                         const struct ArrowSchema* schema,
                                                         struct ArrowArray* array);
/* The same for all the batches of a stream, which it takes over. */
STILLWOOD_API stillwood_status stillwood_frame_add_arrow_stream(stillwood_frame* frame,
                                                                struct ArrowArrayStream* stream);

/* Leaves a column out, such as the target. */
STILLWOOD_API stillwood_status stillwood_frame_remove(stillwood_frame* frame, const char* name);
/* Makes a training column categorical, whatever it holds. */
STILLWOOD_API stillwood_status stillwood_frame_set_categorical(stillwood_frame* frame,
                                                               const char* name);

/* Makes a dataset from a frame's columns. Give it labels or targets next. For a training set, pass
 * a null `like`, and the columns' kinds and categories are learned. For a validation set, pass the
 * training set. */
STILLWOOD_API stillwood_status stillwood_dataset_from_frame(const stillwood_frame* frame,
                                                            const stillwood_dataset* like,
                                                            stillwood_dataset** dataset);

/* Encodes a frame as the model's training table was encoded. `out` receives rows * n_features
 * numbers, row after row, for stillwood_table_of_doubles. Columns are matched by name, and others
 * are ignored. */
STILLWOOD_API stillwood_status stillwood_encode(const stillwood_model* model,
                                                const stillwood_frame* frame, double* out,
                                                size_t capacity);
/* Encodes one row of named strings, such as "85.5", "Namur" and "2024-01-31". Every column needs a
 * value, which is null or blank if it is missing. */
STILLWOOD_API stillwood_status stillwood_encode_record(const stillwood_model* model,
                                                       const char* const* names,
                                                       const char* const* values, size_t size,
                                                       double* out, size_t capacity);

STILLWOOD_END_C

#endif
