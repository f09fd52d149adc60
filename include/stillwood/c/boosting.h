/* More for boosted trees: offsets, custom losses and metrics, held-out predictions, stages and
 * survival curves. See docs/training.md. */
#ifndef STILLWOOD_C_BOOSTING_H
#define STILLWOOD_C_BOOSTING_H

#include "stillwood/c/fit.h"

STILLWOOD_BEGIN_C

/* A table with offsets, which are known amounts that are added to each row's raw score. With
 * several outputs, or more than two classes, each row has one offset for each in turn. */
typedef struct stillwood_offsets {
  stillwood_table x;
  const double* values;
  size_t size;
} stillwood_offsets;

/* A view that can stand for a table of features, in a dataset and in every kind of prediction. */
STILLWOOD_API stillwood_table stillwood_table_with_offsets(const stillwood_offsets* offsets);

/* The rows that a custom loss is asked about: some rows of the training table or of the validation
 * set, in their original order. */
typedef struct stillwood_loss_rows {
  size_t size;
  const size_t* indices;
  const double* targets; /* In their own units. In classification, the classes from 0 up. */
  const double* scores;  /* `n_scores` for each row in turn, with its offsets. */
  size_t n_scores;       /* 1, unless there are more than two classes. */
} stillwood_loss_rows;

/* Writes the two derivatives of each row's loss, laid out as its scores are. Return 0, or else the
 * fit ends with STILLWOOD_CANCELLED. */
typedef int (*stillwood_loss)(const stillwood_loss_rows* rows, double* gradients, double* hessians,
                              void* context);
/* The quality of the predictions for some held-out rows, laid out as stillwood_predict does it.
 * Higher is better. */
typedef double (*stillwood_scorer)(const size_t* indices, size_t size, const double* predictions,
                                   void* context);
/* Gets each round, counted from 1, and its validation score: NaN if no row is held out. Return 0
 * to go on, or else boosting stops and the model so far is kept. */
typedef int (*stillwood_round_callback)(size_t round, double score, void* context);

/* Sets a custom loss. This and the next two callbacks run on the thread that called the fit. A null
 * function removes an earlier one. */
STILLWOOD_API stillwood_status stillwood_options_set_loss(stillwood_options* options,
                                                          stillwood_loss loss, void* context);
/* Sets a custom metric for early stopping. */
STILLWOOD_API stillwood_status stillwood_options_set_scorer(stillwood_options* options,
                                                            stillwood_scorer scorer, void* context);
/* Sets a function to call after each round. */
STILLWOOD_API stillwood_status stillwood_options_set_callback(stillwood_options* options,
                                                              stillwood_round_callback callback,
                                                              void* context);

/* Fits boosted trees or an auto forest as stillwood_fit does, and also writes each row's
 * out-of-fold prediction. That is NaN for a row that was not held out. With a validation set, the
 * predictions are for its rows. */
STILLWOOD_API stillwood_status stillwood_fit_held_out(const stillwood_options* options,
                                                      const stillwood_dataset* dataset,
                                                      const stillwood_fit_extras* extras,
                                                      stillwood_model** model, double* out,
                                                      size_t capacity);

/* An iterator over the predictions of boosted trees after each round. It keeps copies of the model
 * and the table. */
typedef struct stillwood_stages stillwood_stages;

/* Makes the iterator, and gives the number of rounds that it will go through. */
STILLWOOD_API stillwood_status stillwood_stages_create(const stillwood_model* model,
                                                       const stillwood_table* x, size_t* n_rounds,
                                                       stillwood_stages** stages);
/* Adds a round, and writes what stillwood_predict would for the rounds so far. */
STILLWOOD_API stillwood_status stillwood_stages_next(stillwood_stages* stages, double* out,
                                                     size_t capacity);
/* Frees the iterator. */
STILLWOOD_API void stillwood_stages_free(stillwood_stages* stages);

/* For a boosted_survival: writes, for each row and time, the probability that its event comes
 * later. */
STILLWOOD_API stillwood_status stillwood_predict_survival(const stillwood_model* model,
                                                          const stillwood_table* x,
                                                          const double* times, size_t n_times,
                                                          const stillwood_execution* execution,
                                                          double* out, size_t capacity);

/* The mean NDCG at rank `at`, over the queries that have a relevant row. `weights` may be null. */
STILLWOOD_API stillwood_status stillwood_ndcg(const double* relevance, const double* scores,
                                              const int64_t* queries, const double* weights,
                                              size_t size, size_t at, double* out);
/* Harrell's index. `outcomes` has the columns (event, time), and the arrays one item for each row.
 */
STILLWOOD_API stillwood_status stillwood_concordance(const stillwood_table* outcomes,
                                                     const double* risks, const double* weights,
                                                     double* out);

STILLWOOD_END_C

#endif
