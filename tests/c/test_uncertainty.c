/* Quantiles, intervals and sets. */
#include <math.h>

#include "check.h"

enum { ROWS = 400 };

static double x[ROWS];
static double targets[ROWS];
static int32_t labels[ROWS];

static stillwood_model* fit(const char* task, const char* uncertainty,
                            const stillwood_dataset* data) {
  stillwood_options* options = NULL;
  stillwood_model* model = NULL;
  OK(stillwood_options_create("random_forest", task, &options));
  OK(stillwood_options_set(options, "uncertainty", uncertainty));
  OK(stillwood_options_set(options, "min_samples_leaf", "20"));
  OK(stillwood_options_set(options, "random_state", "0"));
  OK(stillwood_fit(options, data, NULL, &model));
  stillwood_options_free(options);
  return model;
}

static void test_regression(const stillwood_table* table, const stillwood_dataset* data) {
  static double out[2 * ROWS];
  const double levels[] = {0, 1};
  stillwood_model* model = fit("regression", "true", data);
  uint8_t set = 0;
  int has = 0;
  size_t n_inside = 0;
  OK(stillwood_model_has_uncertainty(model, &has));
  CHECK(has == 1);
  OK(stillwood_predict_quantiles(model, table, levels, 2, NULL, out, 2 * ROWS));
  CHECK(out[0] == -1 && out[1] == 1 && out[2 * ROWS - 2] == 90 && out[2 * ROWS - 1] == 110);
  OK(stillwood_out_of_bag_quantiles(model, data, levels, 2, NULL, out, 2 * ROWS));
  CHECK(out[0] == -1 && out[1] == 1);
  OK(stillwood_predict_interval(model, table, 0.9, NULL, out, 2 * ROWS));
  for (size_t i = 0; i < ROWS; ++i) {
    n_inside += out[2 * i] <= targets[i] && targets[i] <= out[2 * i + 1];
  }
  CHECK(n_inside >= 340 && out[2 * ROWS - 1] - out[2 * ROWS - 2] > 3 * (out[1] - out[0]));
  OK(stillwood_predict_interval(model, table, 0.9999, NULL, out, 2 * ROWS));
  CHECK(isinf(out[0]) && isinf(out[1]));

  REFUSED(stillwood_predict_interval(model, table, 90, NULL, out, 2 * ROWS), "coverage");
  REFUSED(stillwood_predict_interval(model, table, 0.9, NULL, out, ROWS), "room");
  REFUSED(stillwood_predict_quantiles(model, table, NULL, 2, NULL, out, 2 * ROWS), "levels");
  REFUSED(stillwood_predict_quantiles(model, table, NULL, 0, NULL, out, 2 * ROWS), "empty");
  REFUSED(stillwood_out_of_bag_quantiles(model, NULL, levels, 2, NULL, out, 2 * ROWS), "data");
  REFUSED(stillwood_predict_set(model, table, 0.9, NULL, &set, 1), "predict_interval");
  stillwood_model_free(model);

  model = fit("regression", "false", data);
  OK(stillwood_model_has_uncertainty(model, &has));
  CHECK(has == 0);
  REFUSED(stillwood_predict_interval(model, table, 0.9, NULL, out, 2 * ROWS), "uncertainty");
  stillwood_model_free(model);
}

static void test_sets(const stillwood_table* table, const stillwood_dataset* data) {
  static uint8_t sets[3 * ROWS];
  stillwood_model* model = fit("classification", "true", data);
  OK(stillwood_predict_set(model, table, 0.99, NULL, sets, 3 * ROWS));
  CHECK(sets[3 * ROWS - 3] == 0 && sets[3 * ROWS - 2] == 1 && sets[3 * ROWS - 1] == 1);
  REFUSED(stillwood_predict_set(model, table, 0.9, NULL, sets, ROWS), "room");
  REFUSED(stillwood_predict_set(NULL, table, 0.9, NULL, sets, 3 * ROWS), "model");
  stillwood_model_free(model);
}

/* The first half has targets within 1 of 0, and one class. The second has them within 10 of 100,
 * and two classes by turns. */
int main(void) {
  const stillwood_table table = stillwood_table_of_doubles(x, ROWS, 1);
  const stillwood_table y = stillwood_table_of_doubles(targets, ROWS, 1);
  stillwood_dataset* data = NULL;
  uint32_t state = 1;
  for (int i = 0; i < ROWS; ++i) {
    state = state * 1664525U + 1013904223U;
    const double noise = ((int)(state >> 16) % 9 - 4) / 4.0;
    x[i] = i < ROWS / 2 ? i : i + ROWS;
    targets[i] = i < ROWS / 2 ? noise : 100 + 10 * noise;
    labels[i] = i < ROWS / 2 ? 0 : 1 + i % 2;
  }
  OK(stillwood_dataset_create(&table, &data));
  OK(stillwood_dataset_set_targets(data, &y));
  OK(stillwood_dataset_set_labels(data, labels, ROWS));
  test_regression(&table, data);
  test_sets(&table, data);
  stillwood_dataset_free(data);
  return 0;
}
