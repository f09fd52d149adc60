/* Prediction on tables. Outputs are row-major. A single row starts no thread, and allocates only
 * until the calling thread's scratch space has grown. */
#ifndef STILLWOOD_C_PREDICT_H
#define STILLWOOD_C_PREDICT_H

#include "stillwood/c/base.h"

STILLWOOD_BEGIN_C

/* Writes `width` values per row (see stillwood_model_info): class probabilities, or outputs. */
STILLWOOD_API stillwood_status stillwood_predict(const stillwood_model* model,
                                                 const stillwood_table* x,
                                                 const stillwood_execution* execution, double* out,
                                                 size_t capacity);

/* Writes the raw scores of boosted trees or an auto forest, before the exponential or the softmax.
 * The scores of classes are log probabilities up to a common term. */
STILLWOOD_API stillwood_status stillwood_predict_scores(const stillwood_model* model,
                                                        const stillwood_table* x,
                                                        const stillwood_execution* execution,
                                                        double* out, size_t capacity);

/* Writes the index of each row's most probable class, for each of its labels. */
STILLWOOD_API stillwood_status stillwood_predict_classes(const stillwood_model* model,
                                                         const stillwood_table* x,
                                                         const stillwood_execution* execution,
                                                         int32_t* out, size_t capacity);

/* Writes, for each row and tree, the number of the leaf that the row reaches without noise. */
STILLWOOD_API stillwood_status stillwood_apply(const stillwood_model* model,
                                               const stillwood_table* x,
                                               const stillwood_execution* execution, int64_t* out,
                                               size_t capacity);

/* A leaf that a row reaches, and its share of the prediction. */
typedef struct stillwood_leaf_share {
  size_t tree;
  int64_t node;
  double weight;
} stillwood_leaf_share;

/* The leaves behind the prediction for one row, heaviest first. The weights sum to 1. */
STILLWOOD_API stillwood_status stillwood_leaf_weights(const stillwood_model* model,
                                                      const stillwood_table* row,
                                                      stillwood_leaf_share* out, size_t capacity,
                                                      size_t* size);

STILLWOOD_END_C

#endif
