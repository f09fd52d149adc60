/* A model from trees that were grown elsewhere. See docs/converting.md. */
#ifndef STILLWOOD_C_BUILDER_H
#define STILLWOOD_C_BUILDER_H

#include "stillwood/c/fit.h"

STILLWOOD_BEGIN_C

/* One tree, with an item for each node in every array. The root is node 0. */
typedef struct stillwood_tree_arrays {
  size_t n_nodes;
  const int32_t* left; /* A test's children. A leaf's `left` is negative. */
  const int32_t* right;
  const int32_t* features;
  const double* thresholds; /* A value goes left if it is at most this. */
  const uint8_t* missing_left;
  const double* values;  /* A leaf's `width` values, node after node. */
  size_t width;          /* 1 in a sum. In an average, the classes or outputs. */
  const double* weights; /* May be null. Of a leaf's training rows, for explanations. */
  /* Null unless it tests categories. The codes of node i lie from start i up to start i + 1, so
   * there is one start more. They go to the side that missing values do not. */
  const int64_t* category_starts;
  const uint32_t* categories;
} stillwood_tree_arrays;

/* Collects trees, checks them, and makes a model of them. */
typedef struct stillwood_builder stillwood_builder;

/* Makes a builder. `columns` is a dataset that describes the features, and may have no rows. If you
 * give class names, the model is a classifier. Otherwise it has `n_outputs` outputs. */
STILLWOOD_API stillwood_status stillwood_builder_create(const stillwood_dataset* columns,
                                                        size_t n_outputs,
                                                        stillwood_builder** builder);
/* Frees the builder. */
STILLWOOD_API void stillwood_builder_free(stillwood_builder* builder);

/* Adds a copy of a tree to one raw score of a boosted model. A score belongs to an output or to a
 * class. With two classes, there is only the score of the second against the first. */
STILLWOOD_API stillwood_status stillwood_builder_add_to_sum(stillwood_builder* builder,
                                                            const stillwood_tree_arrays* tree,
                                                            size_t score);
/* Adds a copy of a tree to a forest. */
STILLWOOD_API stillwood_status stillwood_builder_add_to_average(stillwood_builder* builder,
                                                                const stillwood_tree_arrays* tree);

/* Makes a boosted model whose scores start from `base`. Unless `log_link` is 0, the scores are
 * logarithms, as those of classes must be. */
STILLWOOD_API stillwood_status stillwood_builder_sum(const stillwood_builder* builder,
                                                     const double* base, size_t size, int log_link,
                                                     stillwood_model** model);
/* Makes a forest. */
STILLWOOD_API stillwood_status stillwood_builder_average(const stillwood_builder* builder,
                                                         stillwood_model** model);

STILLWOOD_END_C

#endif
