/* Bias/variance decompositions.
 *
 * Make a study of a test set. Fit a model to each of many learning samples and add its predictions,
 * which are not kept. Then ask for a decomposition by name: "tibshirani", "kohavi_wolpert",
 * "breiman_1996", "breiman_2000", "kong_dietterich", "domingos" or "heskes" for the error rate, and
 * "squared_error" for outputs or class probabilities. While one thread adds to a study or to
 * moments, no other may use them. */
#ifndef STILLWOOD_C_VARIANCE_H
#define STILLWOOD_C_VARIANCE_H

#include "stillwood/c/base.h"

STILLWOOD_BEGIN_C

/* Adds up the predictions of many models for one test set. */
typedef struct stillwood_study stillwood_study;
/* The running mean and variance of predictions. Over the members of an ensemble, the variance is
 * its ambiguity: the members' mean squared error less the ensemble's. */
typedef struct stillwood_moments stillwood_moments;

/* error = noise + bias + variance. Without the truth, noise is 0 and bias includes it. */
typedef struct stillwood_terms {
  double error;
  double noise;
  double bias;
  double variance;
} stillwood_terms;

/* A decomposition of the error, with standard errors. */
typedef struct stillwood_error_report {
  stillwood_terms mean;           /* Over the test rows. */
  stillwood_terms standard_error; /* NaN with one sample, or one test group. */
  double error_variance;          /* Of the error itself, from model to model. */
} stillwood_error_report;

/* A null pointer, like all zeros, means independent test rows and one model per sample. */
typedef struct stillwood_study_design {
  const int64_t* groups; /* One per test row. Standard errors then count groups, not rows. */
  size_t n_seeds;        /* Each run of this many models has learned from one sample. */
} stillwood_study_design;

/* Makes a study of a classifier from the test rows' labels. */
STILLWOOD_API stillwood_status stillwood_study_of_labels(const int32_t* labels, size_t rows,
                                                         size_t n_classes,
                                                         const stillwood_study_design* design,
                                                         stillwood_study** study);
/* Makes a study of a classifier from the test rows' true class probabilities. */
STILLWOOD_API stillwood_status stillwood_study_of_probabilities(
    const stillwood_table* truth, const stillwood_study_design* design, stillwood_study** study);

/* A study of a regressor. `truth` holds the true function at the test rows, or is null. */
STILLWOOD_API stillwood_status stillwood_study_of_targets(const stillwood_table* targets,
                                                          const stillwood_table* truth,
                                                          const stillwood_study_design* design,
                                                          stillwood_study** study);

/* Frees the study. */
STILLWOOD_API void stillwood_study_free(stillwood_study* study);

/* Adds what stillwood_predict_classes gave for the test rows. */
STILLWOOD_API stillwood_status stillwood_study_add_classes(stillwood_study* study,
                                                           const int32_t* classes, size_t rows);
/* Adds what stillwood_predict gave for the test rows. */
STILLWOOD_API stillwood_status stillwood_study_add_values(stillwood_study* study,
                                                          const stillwood_table* values);

/* Splits the error by the named decomposition. */
STILLWOOD_API stillwood_status stillwood_study_decompose(const stillwood_study* study,
                                                         const char* decomposition,
                                                         stillwood_error_report* report);

/* The terms of each test row. */
STILLWOOD_API stillwood_status stillwood_study_rows(const stillwood_study* study,
                                                    const char* decomposition, stillwood_terms* out,
                                                    size_t capacity, size_t* size);

/* Each model's error rate or, for "squared_error", its squared error. */
STILLWOOD_API stillwood_status stillwood_study_errors(const stillwood_study* study,
                                                      const char* decomposition, double* out,
                                                      size_t capacity, size_t* size);

/* Writes the mean prediction for each test row. */
STILLWOOD_API stillwood_status stillwood_study_mean_values(const stillwood_study* study,
                                                           double* out, size_t capacity);
/* Writes, for each test row, the share of the models that predicted each class. */
STILLWOOD_API stillwood_status stillwood_study_vote_shares(const stillwood_study* study,
                                                           double* out, size_t capacity);

/* The parts of the squared error's variance that come from the sample and from the algorithm's own
 * randomness. Needs n_seeds of 2 or more. */
STILLWOOD_API stillwood_status stillwood_study_split_variance(const stillwood_study* study,
                                                              double* sample, double* algorithm);

/* The error of `study` less that of `baseline`, and its paired standard error. Both must have met
 * the same test rows, and the same samples in the same order. */
STILLWOOD_API stillwood_status stillwood_study_difference(const stillwood_study* study,
                                                          const stillwood_study* baseline,
                                                          const char* decomposition,
                                                          double* difference,
                                                          double* standard_error);

/* Makes the moments for predictions of `rows` rows and `width` columns. */
STILLWOOD_API stillwood_status stillwood_moments_create(size_t rows, size_t width,
                                                        stillwood_moments** moments);
/* Frees the moments. */
STILLWOOD_API void stillwood_moments_free(stillwood_moments* moments);
/* Adds one model's predictions. */
STILLWOOD_API stillwood_status stillwood_moments_add(stillwood_moments* moments,
                                                     const stillwood_table* predictions,
                                                     double weight);
/* Writes `width` means for each row. */
STILLWOOD_API stillwood_status stillwood_moments_means(const stillwood_moments* moments,
                                                       double* out, size_t capacity);
/* Writes one variance for each row, which is the mean over its columns. */
STILLWOOD_API stillwood_status stillwood_moments_variances(const stillwood_moments* moments,
                                                           double* out, size_t capacity);

STILLWOOD_END_C

#endif
