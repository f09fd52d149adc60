/* Saving, loading and describing a model. */
#ifndef STILLWOOD_C_MODEL_H
#define STILLWOOD_C_MODEL_H

#include "stillwood/c/base.h"

STILLWOOD_BEGIN_C

STILLWOOD_API void stillwood_model_free(stillwood_model* model);

/* If saving fails, a file already at `path` is left as it was. */
STILLWOOD_API stillwood_status stillwood_save(const stillwood_model* model, const char* path);
STILLWOOD_API stillwood_status stillwood_load(const char* path, stillwood_model** model);
STILLWOOD_API stillwood_status stillwood_save_memory(const stillwood_model* model, void* out,
                                                     size_t capacity, size_t* size);
STILLWOOD_API stillwood_status stillwood_load_memory(const void* bytes, size_t size,
                                                     stillwood_model** model);

typedef struct stillwood_model_info {
  const char* learner; /* Such as "random_forest". */
  size_t n_features;
  size_t n_classes; /* 0 for regression. */
  size_t width;     /* The values in one prediction: classes, or outputs. */
  size_t n_trees;
  size_t n_nodes;
  uint64_t seed;
  double calibration; /* The exponent on the probabilities; 1 if there is none. */
} stillwood_model_info;

STILLWOOD_API stillwood_status stillwood_model_describe(const stillwood_model* model,
                                                        stillwood_model_info* info);
STILLWOOD_API stillwood_status stillwood_model_class_name(const stillwood_model* model,
                                                          size_t index, const char** name);

typedef struct stillwood_feature_info {
  const char* name; /* Null if the features have no names. */
  int is_categorical;
  size_t n_categories; /* Those with names. */
  double centre;       /* Location and spread in training. Noise is in units of the scale. */
  double scale;
} stillwood_feature_info;

STILLWOOD_API stillwood_status stillwood_model_feature(const stillwood_model* model, size_t feature,
                                                       stillwood_feature_info* info);
STILLWOOD_API stillwood_status stillwood_model_category_name(const stillwood_model* model,
                                                             size_t feature, size_t code,
                                                             const char** name);
/* The code to put in a table for a category: -1, which counts as missing, for an unknown name. */
STILLWOOD_API stillwood_status stillwood_model_category_code(const stillwood_model* model,
                                                             size_t feature, const char* name,
                                                             int32_t* code);

/* An option of the fit, as text. For one that was "auto", the value that was chosen. */
STILLWOOD_API stillwood_status stillwood_model_option(const stillwood_model* model,
                                                      const char* name, const char** value);

/* New models that share this one's trees. Each must be freed. `levels` holds one noise level, or
 * one per feature. */
STILLWOOD_API stillwood_status stillwood_model_with_noise_level(const stillwood_model* model,
                                                                const double* levels, size_t size,
                                                                stillwood_model** result);
STILLWOOD_API stillwood_status stillwood_model_member(const stillwood_model* model, size_t tree,
                                                      stillwood_model** result);

STILLWOOD_END_C

#endif
