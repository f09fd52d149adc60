/* Quantiles, intervals and sets on tables. They take an auto forest, or a model that was fitted
 * with the option "uncertainty". Outputs are row-major. See docs/uncertainty.md. */
#ifndef STILLWOOD_C_UNCERTAINTY_H
#define STILLWOOD_C_UNCERTAINTY_H

#include "stillwood/c/base.h"

STILLWOOD_BEGIN_C

/* Writes 1 if the model has what the functions below need, and else 0. */
STILLWOOD_API stillwood_status stillwood_model_has_uncertainty(const stillwood_model* model,
                                                               int* out);

/* Writes, for each row, the target's quantile at each of `levels`, which are from 0 to 1. */
STILLWOOD_API stillwood_status stillwood_predict_quantiles(const stillwood_model* model,
                                                           const stillwood_table* x,
                                                           const double* levels, size_t n_levels,
                                                           const stillwood_execution* execution,
                                                           double* out, size_t capacity);

/* Writes the two ends of each row's interval. They are infinite if too few rows were held out to
 * vouch for `coverage`, which is between 0 and 1. */
STILLWOOD_API stillwood_status stillwood_predict_interval(const stillwood_model* model,
                                                          const stillwood_table* x, double coverage,
                                                          const stillwood_execution* execution,
                                                          double* out, size_t capacity);

/* Writes, for each row and class, 1 if the class is in the row's set and else 0. */
STILLWOOD_API stillwood_status stillwood_predict_set(const stillwood_model* model,
                                                     const stillwood_table* x, double coverage,
                                                     const stillwood_execution* execution,
                                                     uint8_t* out, size_t capacity);

/* Writes the quantiles of each row of the data that a forest was fitted to, by the trees that did
 * not draw it. They are NaN for a row that every tree drew, or whose weight is 0. */
STILLWOOD_API stillwood_status stillwood_out_of_bag_quantiles(const stillwood_model* model,
                                                              const stillwood_dataset* data,
                                                              const double* levels, size_t n_levels,
                                                              const stillwood_execution* execution,
                                                              double* out, size_t capacity);

STILLWOOD_END_C

#endif
