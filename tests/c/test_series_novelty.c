/* A novelty detector through C, and a forest's explanation by frequency. */
#include <math.h>

#include "check.h"

enum { n_series = 60, length = 128, n_bins = length / 2 + 1 };

static double samples[n_series][length];
static stillwood_table series[n_series];

/* Noise, and in every other series a tone at a quarter of the sample rate. */
static void make_series(void) {
  uint32_t state = 1;
  for (size_t i = 0; i < n_series; ++i) {
    for (size_t t = 0; t < length; ++t) {
      state = state * 1664525U + 1013904223U;
      samples[i][t] = state / 4294967296.0 + 0.4 * (double)(i % 2) * sin(1.5707963 * (double)t);
    }
    series[i] = stillwood_table_of_doubles(samples[i], 1, length);
  }
}

static stillwood_options* options_of(const char* learner, const char* task) {
  stillwood_options* options = NULL;
  OK(stillwood_options_create(learner, task, &options));
  OK(stillwood_options_set(options, "random_state", "0"));
  OK(stillwood_options_set(options, "n_patterns", "16"));
  OK(stillwood_options_set(options, "n_intervals", "500"));
  return options;
}

static void test_detector(void) {
  stillwood_table normal[n_series / 2];
  for (size_t i = 0; i < n_series / 2; ++i) normal[i] = series[2 * i];
  stillwood_options* options = options_of("novelty_detector", "regression");
  stillwood_series_dataset* data = NULL;
  stillwood_model* model = NULL;
  OK(stillwood_series_dataset_create(normal + 1, n_series / 2 - 1, &data));
  OK(stillwood_fit_series(options, data, NULL, &model));

  double decisions[2];
  double novelties[2];
  OK(stillwood_predict_series(model, series, 2, NULL, decisions, 2));
  OK(stillwood_series_novelty(model, series, 2, NULL, NULL, novelties, 2));
  CHECK(decisions[0] > 0 && decisions[1] < 0 && novelties[0] < 1 && novelties[1] == 1);
  REFUSED(stillwood_series_novelty(model, series, 2, NULL, NULL, novelties, 1), "room");

  stillwood_unusual_test tests[3];
  char words[200];
  size_t size = 0;
  OK(stillwood_unusual_tests(model, series + 1, NULL, tests, 3, &size));
  CHECK(size == 3 && tests[0].share >= tests[2].share && tests[0].value < tests[0].low);
  OK(stillwood_describe_feature(model, tests[0].feature, words, sizeof words, &size));
  CHECK(strstr(words, "minimum of the values") != NULL); /* The noise is never negative. */
  REFUSED(stillwood_explain_series(model, series, NULL, NULL, 0, &size), "unusual_tests");

  stillwood_stream* stream = NULL;
  double along[length];
  double novelty = 0;
  OK(stillwood_stream_create(model, 1, &stream));
  OK(stillwood_stream_novelty(stream, &novelty));
  CHECK(isnan(novelty));
  OK(stillwood_stream_update(stream, series, along, length));
  OK(stillwood_stream_novelty(stream, &novelty));
  CHECK(novelty == novelties[0] && along[length - 1] == decisions[0]);
  stillwood_stream_free(stream);
  stillwood_model_free(model);

  const int32_t labels[n_series / 2 - 1] = {0};
  OK(stillwood_series_dataset_set_labels(data, labels, n_series / 2 - 1));
  REFUSED(stillwood_fit_series(options, data, NULL, &model), "takes no labels");
  stillwood_series_dataset_free(data);
  stillwood_options_free(options);
}

static void test_frequencies(void) {
  int32_t labels[n_series];
  for (size_t i = 0; i < n_series; ++i) labels[i] = (int32_t)(i % 2);
  stillwood_options* options = options_of("pattern_forest", "classification");
  stillwood_series_dataset* data = NULL;
  stillwood_model* model = NULL;
  OK(stillwood_series_dataset_create(series, n_series, &data));
  OK(stillwood_series_dataset_set_labels(data, labels, n_series));
  OK(stillwood_fit_series(options, data, NULL, &model));

  double rows[n_bins][4]; /* The frequency, the amplitude, and the share of each class. */
  size_t size = 0;
  OK(stillwood_explain_frequencies(model, series + 1, NULL, 0, (double*)rows,
                                   sizeof rows / sizeof **rows, &size));
  CHECK(size == sizeof rows / sizeof **rows);
  size_t most = 0;
  for (size_t k = 0; k < n_bins; ++k) most = rows[k][3] > rows[most][3] ? k : most;
  CHECK(rows[most][0] == 0.25 && fabs(rows[most][1] - 0.4) < 0.1);
  stillwood_model_free(model);
  stillwood_series_dataset_free(data);
  stillwood_options_free(options);
}

int main(void) {
  make_series();
  test_detector();
  test_frequencies();
  return 0;
}
