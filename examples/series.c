/* Fits a pattern forest to short recordings, and classifies a new one from its raw samples. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "stillwood/stillwood.h"

enum { n_series = 20, longest = 64 };

static void check(stillwood_status status) {
  if (status == STILLWOOD_OK) return;
  (void)fprintf(stderr, "%s\n", stillwood_last_error());
  abort();
}

/* A hum, which in a faulty machine has a knock in it. */
static stillwood_table record(float* samples, size_t length, size_t phase, int faulty) {
  for (size_t t = 0; t < length; ++t) samples[t] = sinf(0.4F * (float)(t + phase));
  if (faulty) samples[5 + phase] += 2;
  return stillwood_table_of_floats(samples, 1, length);
}

int main(void) {
  static float samples[n_series + 1][longest];
  stillwood_table series[n_series];
  int32_t labels[n_series];
  for (size_t i = 0; i < n_series; ++i) {
    labels[i] = (int32_t)(i % 2);
    series[i] = record(samples[i], longest - i / 2, i, labels[i]);
  }

  const char* const classes[] = {"sound", "faulty"};
  stillwood_options* options = NULL;
  stillwood_series_dataset* data = NULL;
  stillwood_model* model = NULL;
  check(stillwood_options_create("pattern_forest", "classification", &options));
  check(stillwood_options_set_int(options, "random_state", 0));
  check(stillwood_series_dataset_create(series, n_series, &data));
  check(stillwood_series_dataset_set_labels(data, labels, n_series));
  check(stillwood_series_dataset_set_class_names(data, classes, 2));
  check(stillwood_fit_series(options, data, NULL, &model));

  const stillwood_table fresh = record(samples[n_series], 60, 33, 1);
  double probabilities[2];
  check(stillwood_predict_series(model, &fresh, 1, NULL, probabilities, 2));
  printf("faulty with probability %.2f\n", probabilities[1]);

  stillwood_model_free(model);
  stillwood_series_dataset_free(data);
  stillwood_options_free(options);
  return probabilities[1] > 0.5 ? EXIT_SUCCESS : EXIT_FAILURE;
}
