/* Options, training data and fitting. */
#ifndef STILLWOOD_C_FIT_H
#define STILLWOOD_C_FIT_H

#include "stillwood/c/base.h"

STILLWOOD_BEGIN_C

/* A learner, a task, and the values of their options. */
typedef struct stillwood_options stillwood_options;

/* Makes the default options of a learner, such as "random_forest", for the task "classification" or
 * "regression". */
STILLWOOD_API stillwood_status stillwood_options_create(const char* learner, const char* task,
                                                        stillwood_options** options);
/* Frees the options. */
STILLWOOD_API void stillwood_options_free(stillwood_options* options);

/* Sets an option by its name in docs/parameters.md, from text such as "sqrt", "true", "none",
 * "auto", "5", "0.5" or "[1,2.5]". Ranges and combinations are checked by the fit. */
STILLWOOD_API stillwood_status stillwood_options_set(stillwood_options* options, const char* name,
                                                     const char* value);
/* Sets an option to an integer. Where an option takes a count or a fraction, this is the count. */
STILLWOOD_API stillwood_status stillwood_options_set_int(stillwood_options* options,
                                                         const char* name, int64_t value);
/* Sets an option to a double. Where an option takes a count or a fraction, this is the fraction. */
STILLWOOD_API stillwood_status stillwood_options_set_double(stillwood_options* options,
                                                            const char* name, double value);

/* Training data. Names are copied; numbers are not, and must outlive the calls that use them. */
typedef struct stillwood_dataset stillwood_dataset;

/* Makes a dataset from a numeric table. Give it labels or targets next. For text and dates, use
 * stillwood_dataset_from_frame. */
STILLWOOD_API stillwood_status stillwood_dataset_create(const stillwood_table* x,
                                                        stillwood_dataset** dataset);
/* Frees the dataset. */
STILLWOOD_API void stillwood_dataset_free(stillwood_dataset* dataset);

/* For classification, sets each row's class, numbered from 0. */
STILLWOOD_API stillwood_status stillwood_dataset_set_labels(stillwood_dataset* dataset,
                                                            const int32_t* labels, size_t size);
/* Sets the number of labels in each row. The labels are then given row after row. Call this before
 * you name the classes. */
STILLWOOD_API stillwood_status stillwood_dataset_set_label_count(stillwood_dataset* dataset,
                                                                 size_t n_labels);
/* The names of the classes of one of several labels. */
STILLWOOD_API stillwood_status stillwood_dataset_set_label_classes(stillwood_dataset* dataset,
                                                                   size_t label,
                                                                   const char* const* names,
                                                                   size_t size);
/* For regression, sets the targets, with one column for each output. */
STILLWOOD_API stillwood_status stillwood_dataset_set_targets(stillwood_dataset* dataset,
                                                             const stillwood_table* targets);
/* Sets each row's weight. Only their ratios matter. */
STILLWOOD_API stillwood_status stillwood_dataset_set_weights(stillwood_dataset* dataset,
                                                             const double* weights, size_t size);
/* Sets each row's group. Internal cross-validation keeps a group in one fold. */
STILLWOOD_API stillwood_status stillwood_dataset_set_groups(stillwood_dataset* dataset,
                                                            const int64_t* groups, size_t size);
/* Names the classes, in the order of their numbers. */
STILLWOOD_API stillwood_status stillwood_dataset_set_class_names(stillwood_dataset* dataset,
                                                                 const char* const* names,
                                                                 size_t size);
/* Names the columns. */
STILLWOOD_API stillwood_status stillwood_dataset_set_feature_names(stillwood_dataset* dataset,
                                                                   const char* const* names,
                                                                   size_t size);
/* Makes a column categorical: it holds codes from 0 up, and NaN or a negative number if missing.
 * `names` names the codes; with a size of 0 they have no names. */
STILLWOOD_API stillwood_status stillwood_dataset_set_categorical(stillwood_dataset* dataset,
                                                                 size_t column,
                                                                 const char* const* names,
                                                                 size_t size);
/* Makes a column ordered: it holds codes from 0 up, or NaN, and is split in their order. `names`
 * names the codes, from the lowest. */
STILLWOOD_API stillwood_status stillwood_dataset_set_ordered(stillwood_dataset* dataset,
                                                             size_t column,
                                                             const char* const* names, size_t size);
/* Says that a column holds times in seconds, so that rules show them as times. `kind` is
 * STILLWOOD_INSTANT, STILLWOOD_DURATION or STILLWOOD_TIME_OF_DAY. */
STILLWOOD_API stillwood_status stillwood_dataset_set_time(stillwood_dataset* dataset, size_t column,
                                                          int kind);

/* Names the zone of a column of dates, such as "Europe/Brussels" or "+01:00". Its hours and days
 * are then read on that clock, and else on UTC's. */
STILLWOOD_API stillwood_status stillwood_dataset_set_zone(stillwood_dataset* dataset, size_t column,
                                                          const char* zone);
/* Adds a split into training and validation rows, to use instead of internal folds. The indices are
 * copied. */
STILLWOOD_API stillwood_status stillwood_dataset_add_split(stillwood_dataset* dataset,
                                                           const size_t* learning,
                                                           size_t n_learning,
                                                           const size_t* validation,
                                                           size_t n_validation);

/* The optional arguments of a fit. A null pointer, like all zeros, means none. */
typedef struct stillwood_fit_extras {
  const stillwood_dataset* validation; /* Used for tuning instead of internal folds. */
  const stillwood_model* guide;        /* A tree for a decision tree to follow. */
  const stillwood_model* warm_start;   /* A forest, or boosted trees, to go on from. */
  size_t first_tree;                   /* Grows one share of a forest, for stillwood_merge. */
  stillwood_progress progress;
  void* context;
} stillwood_fit_extras;

/* Fits a model, which you must free with stillwood_model_free. The same options, seed and data give
 * the same model for any number of threads. */
STILLWOOD_API stillwood_status stillwood_fit(const stillwood_options* options,
                                             const stillwood_dataset* dataset,
                                             const stillwood_fit_extras* extras,
                                             stillwood_model** model);

/* Joins the trees of several forests, in order, into one forest. */
STILLWOOD_API stillwood_status stillwood_merge(const stillwood_model* const* forests, size_t size,
                                               stillwood_model** model);

/* Lists the leaves that any row of `x` reaches, in order. This and the next two functions recount a
 * classification forest's leaves over rows that lie in several shards. See
 * stillwood/forest/fit/recount.hpp. */
STILLWOOD_API stillwood_status stillwood_reached_leaves(const stillwood_model* forest,
                                                        const stillwood_table* x, int64_t* out,
                                                        size_t capacity, size_t* size);
/* For each of some ascending leaves, the weight of each class among the rows that reach it. */
STILLWOOD_API stillwood_status stillwood_count_leaves(const stillwood_model* forest,
                                                      const int64_t* leaves, size_t n_leaves,
                                                      const stillwood_dataset* dataset, double* out,
                                                      size_t capacity);
/* The forest with those counts, added over the shards and divided by the weight of all rows. */
STILLWOOD_API stillwood_status stillwood_with_leaf_counts(const stillwood_model* forest,
                                                          const int64_t* leaves, size_t n_leaves,
                                                          const double* shares, size_t n_shares,
                                                          stillwood_model** model);

/* A merged forest with the noise level, cutoff and calibration of `options`. What those leave open
 * is tuned on `dataset`, or on the validation set of `extras`. */
STILLWOOD_API stillwood_status stillwood_tune(const stillwood_model* forest,
                                              const stillwood_options* options,
                                              const stillwood_dataset* dataset,
                                              const stillwood_fit_extras* extras,
                                              stillwood_model** model);

/* Each training row's prediction by the trees that did not draw it, laid out as stillwood_predict
 * does it; NaN if there is none. `dataset` must be what the forest was fitted to. */
STILLWOOD_API stillwood_status stillwood_out_of_bag_predict(const stillwood_model* model,
                                                            const stillwood_dataset* dataset,
                                                            const stillwood_execution* execution,
                                                            double* out, size_t capacity);
/* For each feature, the rise in the trees' out-of-bag error when it is shuffled. */
STILLWOOD_API stillwood_status stillwood_out_of_bag_importances(
    const stillwood_model* model, const stillwood_dataset* dataset,
    const stillwood_execution* execution, double* out, size_t capacity);

/* The rows that one tree drew, in ascending order, each as often as it was drawn. */
STILLWOOD_API stillwood_status stillwood_drawn_rows(const stillwood_model* model,
                                                    const stillwood_dataset* dataset, size_t tree,
                                                    uint32_t* out, size_t capacity, size_t* size);

/* A threshold and the score of splitting there. */
typedef struct stillwood_curve_point {
  double threshold;
  double score;
} stillwood_curve_point;

/* The score of every threshold on one feature, under the options' criterion. */
STILLWOOD_API stillwood_status stillwood_score_curve(const stillwood_options* options,
                                                     const stillwood_dataset* dataset,
                                                     size_t feature, stillwood_curve_point* out,
                                                     size_t capacity, size_t* size);

STILLWOOD_END_C

#endif
