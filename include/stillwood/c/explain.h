/* Each prediction of a model of tables as a base value plus one SHAP value for each feature. See
 * docs/explanations.md. */
#ifndef STILLWOOD_C_EXPLAIN_H
#define STILLWOOD_C_EXPLAIN_H

#include "stillwood/c/base.h"

STILLWOOD_BEGIN_C

/* A model made ready to be explained. It may outlive its model. It never changes, and any number
 * of threads may use it at once. */
typedef struct stillwood_explainer stillwood_explainer;

/* These matter only where an explanation is not exact. A null pointer, like all zeros, means 32
 * permutations from seed 0. */
typedef struct stillwood_explain_options {
  size_t n_permutations;
  uint64_t seed;
} stillwood_explain_options;

/* Prepares a model for explanation. */
STILLWOOD_API stillwood_status stillwood_explainer_create(const stillwood_model* model,
                                                          const stillwood_explain_options* options,
                                                          stillwood_explainer** explainer);
/* Frees the explainer. */
STILLWOOD_API void stillwood_explainer_free(stillwood_explainer* explainer);

/* What an explainer computes. The pointers are valid as long as the explainer is. */
typedef struct stillwood_explainer_info {
  size_t n_features;
  size_t n_outputs;          /* The model's width, or 1 for log-odds. */
  const char* scale;         /* "value", "log_value", "probability", "log_odds" or "logits". */
  int exact;                 /* If 0, some of the values are estimates, with standard errors. */
  const double* base_values; /* By output: what it is when no feature is known. */
} stillwood_explainer_info;

/* Describes an explainer. */
STILLWOOD_API stillwood_status stillwood_explainer_get_info(const stillwood_explainer* explainer,
                                                            stillwood_explainer_info* info);

/* Where an explanation is written. Leave out `output` or `standard_errors` by a null pointer. */
typedef struct stillwood_explanation {
  double* values;          /* By row, feature and output. */
  double* standard_errors; /* Of the values. */
  size_t capacity;         /* Of each of those two. */
  double* output;          /* By row and output: the base value plus the features' values. */
  size_t output_capacity;
} stillwood_explanation;

/* Writes the SHAP values of each row of `x`. */
STILLWOOD_API stillwood_status stillwood_explain(const stillwood_explainer* explainer,
                                                 const stillwood_table* x,
                                                 const stillwood_execution* execution,
                                                 const stillwood_explanation* out);

STILLWOOD_END_C

#endif
