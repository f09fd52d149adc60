/* Flat rules, monotonic constraints and counts. */
#include "check.h"

enum { ROWS = 4 };

static const double x[ROWS] = {0, 1, 2, 3};

static stillwood_status fit_tree(const double* y, const char* option, const char* value,
                                 stillwood_model** model) {
  const char* const names[] = {"age"};
  const stillwood_table table = stillwood_table_of_doubles(x, ROWS, 1);
  const stillwood_table targets = stillwood_table_of_doubles(y, ROWS, 1);
  stillwood_dataset* data = NULL;
  stillwood_options* options = NULL;
  OK(stillwood_dataset_create(&table, &data));
  OK(stillwood_dataset_set_targets(data, &targets));
  OK(stillwood_dataset_set_feature_names(data, names, 1));
  OK(stillwood_options_create("decision_tree", "regression", &options));
  stillwood_status status = stillwood_options_set(options, option, value);
  if (status == STILLWOOD_OK) status = stillwood_fit(options, data, NULL, model);
  stillwood_options_free(options);
  stillwood_dataset_free(data);
  return status;
}

static void check_predictions(const stillwood_model* model, const double* expected) {
  const stillwood_table table = stillwood_table_of_doubles(x, ROWS, 1);
  double found[ROWS];
  OK(stillwood_predict(model, &table, NULL, found, ROWS));
  for (size_t i = 0; i < ROWS; ++i) CHECK(found[i] == expected[i]);
}

static void test_rules_are_flat_and_short(void) {
  const double y[ROWS] = {0, 5, 5, 9};
  const char expected[] =
      "age <= 0\0"
      "0 < age <= 2\0"
      "age > 2";
  char text[100];
  size_t size = 0;
  stillwood_model* model = NULL;
  OK(fit_tree(y, "pruning", "0", &model));
  OK(stillwood_export_rules(model, 0, STILLWOOD_FEWEST_DIGITS, text, sizeof text, &size));
  CHECK(size == sizeof expected && memcmp(text, expected, size) == 0);
  OK(stillwood_export_rules(model, 0, 0, text, sizeof text, &size));
  CHECK(strcmp(text, "age <= 0.5") == 0);
  REFUSED(stillwood_export_rules(model, 0, 0, text, 4, &size), "room for 4");
  REFUSED(stillwood_export_rules(model, 0, -2, text, sizeof text, &size), "precision");
  stillwood_model_free(model);
}

static void test_a_constraint_is_given_by_position_or_name(void) {
  const double y[ROWS] = {0, 10, 1, 12};
  const double rising[ROWS] = {0, 5.5, 5.5, 12};
  const char* const spellings[] = {"[1]", "{\"age\": 1}"};
  stillwood_model* model = NULL;
  for (size_t i = 0; i < 2; ++i) {
    OK(fit_tree(y, "monotonic_cst", spellings[i], &model));
    check_predictions(model, rising);
    stillwood_model_free(model);
  }
  REFUSED(fit_tree(y, "monotonic_cst", "{\"age\": 1", &model), "monotonic_cst must be");
  REFUSED(fit_tree(y, "monotonic_cst", "{\"size\": 1}", &model), "not a column");
}

static void test_no_leaf_of_counts_is_zero(void) {
  const double y[ROWS] = {0, 2, 0, 8};
  const double pooled[ROWS] = {2. / 3, 2. / 3, 2. / 3, 8};
  stillwood_model* model = NULL;
  OK(fit_tree(y, "criterion", "poisson", &model));
  check_predictions(model, pooled);
  stillwood_model_free(model);
}

int main(void) {
  test_rules_are_flat_and_short();
  test_a_constraint_is_given_by_position_or_name();
  test_no_leaf_of_counts_is_zero();
  return 0;
}
