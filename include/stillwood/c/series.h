/* Time series. See docs/series.md.
 *
 * One series is a stillwood_table with a row per channel and a column per instant, so strides give
 * any layout and each series has its own length. NaN at the end of all channels is padding; any
 * other NaN is a gap, which a straight line bridges. So is padding that a model cannot spare. What
 * is derived from a channel with no values is missing. */
#ifndef STILLWOOD_C_SERIES_H
#define STILLWOOD_C_SERIES_H

#include "stillwood/c/base.h"
#include "stillwood/c/fit.h"

STILLWOOD_BEGIN_C

/* A series as a model sees it, one channel after another. `method` is "interpolate" or "mean".
 * With 0 points the series only loses its padding and gaps. */
STILLWOOD_API stillwood_status stillwood_resample(const stillwood_table* series, size_t points,
                                                  const char* method, double* out, size_t capacity,
                                                  size_t* size);

/* A constant piece of a pattern. Parts are numbered from 0, and their segments come in order. */
typedef struct stillwood_segment {
  size_t part;
  size_t length;
  double level;
} stillwood_segment;

/* A piecewise constant model of one channel. With 0 segments the even/odd rule chooses. */
STILLWOOD_API stillwood_status stillwood_piecewise_constant(const stillwood_table* series,
                                                            size_t n_segments,
                                                            stillwood_segment* out, size_t capacity,
                                                            size_t* size);

/* The best placement of a pattern in one channel: its sum of squares, and each part's start. */
STILLWOOD_API stillwood_status stillwood_pattern_match(const stillwood_segment* pattern,
                                                       size_t n_segments,
                                                       const stillwood_table* series,
                                                       double* distance, size_t* starts,
                                                       size_t capacity);

/* Training series. Names and views are copied; numbers are not, and must outlive their use. */
typedef struct stillwood_series_dataset stillwood_series_dataset;

STILLWOOD_API stillwood_status stillwood_series_dataset_create(const stillwood_table* series,
                                                               size_t size,
                                                               stillwood_series_dataset** dataset);
STILLWOOD_API void stillwood_series_dataset_free(stillwood_series_dataset* dataset);

/* As for a stillwood_dataset, with one item per series. */
STILLWOOD_API stillwood_status stillwood_series_dataset_set_labels(
    stillwood_series_dataset* dataset, const int32_t* labels, size_t size);
STILLWOOD_API stillwood_status stillwood_series_dataset_set_targets(
    stillwood_series_dataset* dataset, const stillwood_table* targets);
STILLWOOD_API stillwood_status stillwood_series_dataset_set_weights(
    stillwood_series_dataset* dataset, const double* weights, size_t size);
STILLWOOD_API stillwood_status stillwood_series_dataset_set_groups(
    stillwood_series_dataset* dataset, const int64_t* groups, size_t size);
STILLWOOD_API stillwood_status stillwood_series_dataset_set_class_names(
    stillwood_series_dataset* dataset, const char* const* names, size_t size);
STILLWOOD_API stillwood_status stillwood_series_dataset_set_channel_names(
    stillwood_series_dataset* dataset, const char* const* names, size_t size);

/* In hertz. It is saved with the model, whose descriptions then speak of seconds. */
STILLWOOD_API stillwood_status
stillwood_series_dataset_set_sample_rate(stillwood_series_dataset* dataset, double rate);
/* For a pattern forest: values that belong to a whole case, with a row for each series. The table
 * of `values`, and what has been said of its columns, are taken as they are now. */
STILLWOOD_API stillwood_status stillwood_series_dataset_set_case_values(
    stillwood_series_dataset* dataset, const stillwood_dataset* values);

/* What a fit can use besides. A null pointer, like all zeros, means none of it. */
typedef struct stillwood_series_extras {
  const stillwood_series_dataset* validation; /* Judges each "auto" in place of internal folds. */
  stillwood_progress progress;
  void* context;
} stillwood_series_extras;

/* The learner is "pattern_forest", "pattern_tree" or "segment_and_combine"; or "novelty_detector",
 * whose task is "regression", and whose dataset has no labels or targets. A detector's prediction
 * is one value, which is negative for a series that it flags. */
STILLWOOD_API stillwood_status stillwood_fit_series(const stillwood_options* options,
                                                    const stillwood_series_dataset* dataset,
                                                    const stillwood_series_extras* extras,
                                                    stillwood_model** model);

/* The same for a pattern forest, and the model's width of values for each training series, from
 * the members that did not learn from its fold; NaN where there are none. */
STILLWOOD_API stillwood_status stillwood_fit_series_out_of_bag(
    const stillwood_options* options, const stillwood_series_dataset* dataset,
    const stillwood_series_extras* extras, stillwood_model** model, double* out, size_t capacity);

/* Writes the model's width of values per series. One series, with no callback, starts no thread
 * and allocates only until the calling thread's scratch space has grown. */
STILLWOOD_API stillwood_status stillwood_predict_series(const stillwood_model* model,
                                                        const stillwood_table* series, size_t size,
                                                        const stillwood_execution* execution,
                                                        double* out, size_t capacity);
STILLWOOD_API stillwood_status stillwood_predict_series_classes(
    const stillwood_model* model, const stillwood_table* series, size_t size,
    const stillwood_execution* execution, int32_t* out, size_t capacity);

/* stillwood_predict_series for a model with case values: a row of them for each series. Here and
 * below, `case_values` is null if the model takes none. */
STILLWOOD_API stillwood_status stillwood_predict_cases(const stillwood_model* model,
                                                       const stillwood_table* series, size_t size,
                                                       const stillwood_table* case_values,
                                                       const stillwood_execution* execution,
                                                       double* out, size_t capacity);
/* As the functions for tables in c/uncertainty.h, for a pattern forest that was fitted with the
 * option "uncertainty". */
STILLWOOD_API stillwood_status stillwood_predict_series_quantiles(
    const stillwood_model* model, const stillwood_table* series, size_t size,
    const stillwood_table* case_values, const double* levels, size_t n_levels,
    const stillwood_execution* execution, double* out, size_t capacity);
STILLWOOD_API stillwood_status stillwood_predict_series_interval(
    const stillwood_model* model, const stillwood_table* series, size_t size,
    const stillwood_table* case_values, double coverage, const stillwood_execution* execution,
    double* out, size_t capacity);
STILLWOOD_API stillwood_status
stillwood_predict_series_set(const stillwood_model* model, const stillwood_table* series,
                             size_t size, const stillwood_table* case_values, double coverage,
                             const stillwood_execution* execution, uint8_t* out, size_t capacity);

/* For a pattern forest or a novelty detector. Writes, for each series, the share of held-out
 * training series that are less unusual. */
STILLWOOD_API stillwood_status stillwood_series_novelty(const stillwood_model* model,
                                                        const stillwood_table* series, size_t size,
                                                        const stillwood_table* case_values,
                                                        const stillwood_execution* execution,
                                                        double* out, size_t capacity);

/* A test's value on one series, beside what is usual in the training series most like it. */
typedef struct stillwood_unusual_test {
  size_t feature; /* stillwood_describe_feature names it. */
  double value;   /* NaN if its channel has no values. */
  double low;
  double high;
  double share; /* Of the series' novelty. */
} stillwood_unusual_test;

/* The up to `capacity` tests on which one series is most unusual, from the most unusual on. */
STILLWOOD_API stillwood_status stillwood_unusual_tests(const stillwood_model* model,
                                                       const stillwood_table* series,
                                                       const stillwood_table* case_values,
                                                       stillwood_unusual_test* out, size_t capacity,
                                                       size_t* size);

/* The columns of case values. */
STILLWOOD_API stillwood_status stillwood_model_case_values(const stillwood_model* model,
                                                           size_t* count);
/* Null if the columns have no names. */
STILLWOOD_API stillwood_status stillwood_model_case_value_name(const stillwood_model* model,
                                                               size_t column, const char** name);
/* As stillwood_model_category_code. */
STILLWOOD_API stillwood_status stillwood_model_case_value_code(const stillwood_model* model,
                                                               size_t column, const char* name,
                                                               int32_t* code);

/* The sample rate in hertz, and the median length of the training series. Either is 0 if the model
 * does not know it. */
STILLWOOD_API stillwood_status stillwood_model_sampling(const stillwood_model* model, double* rate,
                                                        size_t* usual_length);

typedef struct stillwood_series_info {
  size_t n_channels; /* 0, like the rest, for a model of tables. */
  size_t
      min_length;  /* The shortest series that is predicted; in segment and combine, the window. */
  size_t resample; /* The points that every series is brought to, or 0. */
} stillwood_series_info;

STILLWOOD_API stillwood_status stillwood_model_describe_series(const stillwood_model* model,
                                                               stillwood_series_info* info);
/* Null if the channels have no names. */
STILLWOOD_API stillwood_status stillwood_model_channel_name(const stillwood_model* model,
                                                            size_t channel, const char** name);

/* Fails if the model's channels have other names than these, or another order. Prediction reads
 * channels by position, so call this once with the names of the source that will feed it. */
STILLWOOD_API stillwood_status stillwood_model_check_channel_names(const stillwood_model* model,
                                                                   const char* const* names,
                                                                   size_t size);

/* The pattern behind a feature of a pattern tree, and the channel that it is sought in. */
STILLWOOD_API stillwood_status stillwood_model_pattern(const stillwood_model* model, size_t feature,
                                                       size_t* channel, stillwood_segment* out,
                                                       size_t capacity, size_t* size);

/* One part of one pattern on a series' way down a pattern tree. */
typedef struct stillwood_path_step {
  size_t node;
  size_t feature;
  size_t part;
  size_t start;    /* SIZE_MAX if the pattern is longer than the series. */
  double distance; /* Of the whole pattern. The series goes left if it is at most the threshold. */
  double threshold;
} stillwood_path_step;

STILLWOOD_API stillwood_status stillwood_match_path(const stillwood_model* model,
                                                    const stillwood_table* series,
                                                    stillwood_path_step* out, size_t capacity,
                                                    size_t* size);

typedef struct stillwood_class_description {
  size_t label;
  size_t channel;
  size_t source;     /* The series that the pattern was cut from. */
  size_t n_segments; /* Its segments follow those of the description before it. */
  double threshold;
  double recall;
  double precision;
} stillwood_class_description;

/* One pattern per class, under the options of a "pattern_tree". `out` needs room for every class,
 * and `segments` for that many times n_segments or, if that is "auto", max_segments. */
STILLWOOD_API stillwood_status stillwood_describe_classes(
    const stillwood_options* options, const stillwood_series_dataset* dataset,
    const stillwood_execution* execution, stillwood_class_description* out, size_t capacity,
    size_t* size, stillwood_segment* segments, size_t segment_capacity);

typedef struct stillwood_prototype {
  size_t node;
  size_t label;     /* The commonest class of the leaf's windows. */
  size_t n_windows; /* Those that reach the leaf. */
  size_t n_of_class;
} stillwood_prototype;

/* The up to `capacity` leaves of one tree of segment and combine that get the most windows. For
 * each, `values` receives the mean window and then its standard deviation, one channel after
 * another: twice the model's n_features values. */
STILLWOOD_API stillwood_status stillwood_leaf_prototypes(const stillwood_model* model, size_t tree,
                                                         const stillwood_series_dataset* dataset,
                                                         const stillwood_execution* execution,
                                                         stillwood_prototype* out, size_t capacity,
                                                         size_t* size, double* values,
                                                         size_t value_capacity);

/* The features of a pattern forest on each series: the model's n_features values. */
STILLWOOD_API stillwood_status stillwood_feature_values(const stillwood_model* model,
                                                        const stillwood_table* series, size_t size,
                                                        const stillwood_execution* execution,
                                                        double* out, size_t capacity);

STILLWOOD_API stillwood_status stillwood_case_feature_values(const stillwood_model* model,
                                                             const stillwood_table* series,
                                                             size_t size,
                                                             const stillwood_table* case_values,
                                                             const stillwood_execution* execution,
                                                             double* out, size_t capacity);

/* Why a pattern forest gives one series its prediction. The result is rows of the model's width of
 * values, which add up to the prediction: the base, then a row for each case value, and then for
 * each channel a row for each instant of the series as the model reads it. */
STILLWOOD_API stillwood_status stillwood_explain_series(const stillwood_model* model,
                                                        const stillwood_table* series,
                                                        const stillwood_table* case_values,
                                                        double* out, size_t capacity, size_t* size);

/* The part of that explanation which comes from tests on the spectrum or, with `of_envelope`, on
 * the envelope's spectrum. For each channel there is a row for each frequency: the frequency as a
 * share of the sample rate, the amplitude there, and then the model's width of shares. */
STILLWOOD_API stillwood_status stillwood_explain_frequencies(const stillwood_model* model,
                                                             const stillwood_table* series,
                                                             const stillwood_table* case_values,
                                                             int of_envelope, double* out,
                                                             size_t capacity, size_t* size);

/* How a feature is derived, in words. The size includes the final null character. */
STILLWOOD_API stillwood_status stillwood_describe_feature(const stillwood_model* model,
                                                          size_t feature, char* out,
                                                          size_t capacity, size_t* size);

/* A pattern forest's shares of importance in `n_bins` equal stretches of a series, one
 * channel after another. */
STILLWOOD_API stillwood_status stillwood_time_importances(const stillwood_model* model,
                                                          size_t n_bins, double* out,
                                                          size_t capacity);

/* The share of each column of case values. Time has the rest. */
STILLWOOD_API stillwood_status stillwood_case_value_importances(const stillwood_model* model,
                                                                double* out, size_t capacity);

/* A short pattern of a forest: `n_points` levels, each compared with the mean of the next `width`
 * values of a view. The pointers live as long as the model. */
typedef struct stillwood_motif {
  const char* view;       /* Such as "values" or "difference". */
  const char* invariance; /* "none", "level" or "level and scale". */
  size_t channel;
  size_t n_points;
  size_t width;
  const double* levels;
  double importance;
} stillwood_motif;

STILLWOOD_API stillwood_status stillwood_model_motifs(const stillwood_model* model,
                                                      stillwood_motif* out, size_t capacity,
                                                      size_t* size);
/* In words, as stillwood_describe_feature. */
STILLWOOD_API stillwood_status stillwood_describe_motif(const stillwood_model* model, size_t motif,
                                                        char* out, size_t capacity, size_t* size);
/* The Euclidean distance to the nearest window, and where in the view that starts. */
STILLWOOD_API stillwood_status stillwood_match_motif(const stillwood_model* model, size_t motif,
                                                     const stillwood_table* series,
                                                     double* distance, size_t* start);

/* A pattern forest, a novelty detector, or segment and combine, over a recording that comes in
 * pieces. Use one from one thread at a time. */
typedef struct stillwood_stream stillwood_stream;

/* The window divided by the step: the predictions of about one window of samples. */
#define STILLWOOD_DEFAULT_MEMORY SIZE_MAX

/* Each result is the mean over the last `memory` predictions. STILLWOOD_DEFAULT_MEMORY follows a
 * class that changes, and 0, for all so far, suits a recording of one class. The stream may outlive
 * the model's handle. */
STILLWOOD_API stillwood_status stillwood_stream_create(const stillwood_model* model, size_t memory,
                                                       stillwood_stream** stream);

/* All zeros are the defaults. */
typedef struct stillwood_stream_options {
  size_t window; /* The samples that a pattern forest reads as one series; 0 is its usual length. */
  size_t step;   /* One window in so many is predicted, and the result stands until the next. */
  const double* case_values; /* Those of the recording. They are copied. */
  size_t n_case_values;
} stillwood_stream_options;

STILLWOOD_API stillwood_status stillwood_stream_create_with(const stillwood_model* model,
                                                            size_t memory,
                                                            const stillwood_stream_options* options,
                                                            stillwood_stream** stream);
STILLWOOD_API void stillwood_stream_free(stillwood_stream* stream);
/* Writes the model's width of values at each new instant; NaN until one window is full, at the
 * start and after a window with no sample. */
STILLWOOD_API stillwood_status stillwood_stream_update(stillwood_stream* stream,
                                                       const stillwood_table* samples, double* out,
                                                       size_t capacity);
/* As stillwood_series_novelty, for the last window that was predicted; NaN when the results are. */
STILLWOOD_API stillwood_status stillwood_stream_novelty(const stillwood_stream* stream,
                                                        double* novelty);
/* Forgets all samples so far. */
STILLWOOD_API stillwood_status stillwood_stream_reset(stillwood_stream* stream);
/* What a stream remembers of its recording, as bytes. A stream with the same model and options
 * that restores them goes on from there; any other refuses them. */
STILLWOOD_API stillwood_status stillwood_stream_state(const stillwood_stream* stream, char* out,
                                                      size_t capacity, size_t* size);
STILLWOOD_API stillwood_status stillwood_stream_restore(stillwood_stream* stream, const char* state,
                                                        size_t size);

STILLWOOD_END_C

#endif
