/* Saving, loading and describing a model. */
#ifndef STILLWOOD_C_MODEL_H
#define STILLWOOD_C_MODEL_H

#include "stillwood/c/base.h"

STILLWOOD_BEGIN_C

/* Frees the model. */
STILLWOOD_API void stillwood_model_free(stillwood_model* model);

/* Writes a model to a file. If that fails, an existing file is left as it was. */
STILLWOOD_API stillwood_status stillwood_save(const stillwood_model* model, const char* path);
/* Reads a model file from any of the three languages. It is checked in full, and nothing in it is
 * run. */
STILLWOOD_API stillwood_status stillwood_load(const char* path, stillwood_model** model);
/* Writes the bytes of a model file to a buffer. */
STILLWOOD_API stillwood_status stillwood_save_memory(const stillwood_model* model, void* out,
                                                     size_t capacity, size_t* size);
/* Reads a model from the bytes of its file. */
STILLWOOD_API stillwood_status stillwood_load_memory(const void* bytes, size_t size,
                                                     stillwood_model** model);

/* A model's learner and sizes. */
typedef struct stillwood_model_info {
  const char* learner; /* Such as "random_forest". */
  size_t n_features;   /* The numbers in a row: one for each column, and more for each of text. */
  size_t n_classes;    /* 0 for regression. With several labels, those of all, one after another. */
  size_t width;        /* The values in one prediction: classes, or outputs. */
  size_t n_trees;
  size_t n_nodes;
  uint64_t seed;
  double calibration; /* The exponent on the probabilities; 1 if there is none. */
} stillwood_model_info;

/* Describes a model. */
STILLWOOD_API stillwood_status stillwood_model_describe(const stillwood_model* model,
                                                        stillwood_model_info* info);
/* Gives the number of columns in the model's table. Explanations and importances have one value for
 * each. */
STILLWOOD_API stillwood_status stillwood_model_columns(const stillwood_model* model,
                                                       size_t* n_columns);
/* Gives the name of a class. */
STILLWOOD_API stillwood_status stillwood_model_class_name(const stillwood_model* model,
                                                          size_t index, const char** name);
/* The number of classes of each label that the model gives a row; none in regression. */
STILLWOOD_API stillwood_status stillwood_model_labels(const stillwood_model* model, size_t* out,
                                                      size_t capacity, size_t* size);

/* What a model knows about one feature. */
typedef struct stillwood_feature_info {
  const char* name;    /* Null if the features have no names. */
  int is_categorical;  /* Whether it takes the codes of categories, ordered or not. */
  size_t n_categories; /* Those with names. */
  double centre;       /* Location and spread in training. Noise is in units of the scale. */
  double scale;
} stillwood_feature_info;

/* Describes a feature. */
STILLWOOD_API stillwood_status stillwood_model_feature(const stillwood_model* model, size_t feature,
                                                       stillwood_feature_info* info);
/* Gives what a feature's values stand for, such as STILLWOOD_NUMBER or STILLWOOD_CATEGORY. */
STILLWOOD_API stillwood_status stillwood_model_feature_kind(const stillwood_model* model,
                                                            size_t feature, int* kind);
/* Gives the name of a category from its code. */
STILLWOOD_API stillwood_status stillwood_model_category_name(const stillwood_model* model,
                                                             size_t feature, size_t code,
                                                             const char** name);
/* The code to put in a table for a category: -1, which counts as missing, for an unknown name.
 * A name also finds the one category that differs from it only in case, in white space, or in how
 * its value is written, as docs/tables.md describes. */
STILLWOOD_API stillwood_status stillwood_model_category_code(const stillwood_model* model,
                                                             size_t feature, const char* name,
                                                             int32_t* code);
/* The same for a number: 7 finds the category "007". It fails if there is also an "07",
 * if the double is too coarse to tell long codes apart, or if no category is a number. */
STILLWOOD_API stillwood_status stillwood_model_number_code(const stillwood_model* model,
                                                           size_t feature, double number,
                                                           int32_t* code);

/* The seconds to put in a table for ISO 8601 text, such as "2024-01-31T09:30+01:00" for
 * STILLWOOD_INSTANT, "P1DT2H" for STILLWOOD_DURATION, or "09:30" for STILLWOOD_TIME_OF_DAY. */
STILLWOOD_API stillwood_status stillwood_read_time(int kind, const char* text, double* seconds);
/* The reverse, with a closing null byte that `size` counts. An instant is written in UTC. */
STILLWOOD_API stillwood_status stillwood_time_text(int kind, double seconds, char* out,
                                                   size_t capacity, size_t* size);

/* An option of the fit, as text. For one that was "auto", the value that was chosen. */
STILLWOOD_API stillwood_status stillwood_model_option(const stillwood_model* model,
                                                      const char* name, const char** value);

/* Makes a model that shares this one's trees, and predicts at another noise level. `levels` holds
 * one level, or one for each feature. You must free the new model. */
STILLWOOD_API stillwood_status stillwood_model_with_noise_level(const stillwood_model* model,
                                                                const double* levels, size_t size,
                                                                stillwood_model** result);
/* Makes a model of one tree of an ensemble. You must free it. */
STILLWOOD_API stillwood_status stillwood_model_member(const stillwood_model* model, size_t tree,
                                                      stillwood_model** result);

STILLWOOD_END_C

#endif
