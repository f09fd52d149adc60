/* SHAP values through the C API. */
#include <math.h>

#include "check.h"

enum { ROWS = 4, COLUMNS = 2, SIZE = ROWS * COLUMNS };

static const double x[SIZE] = {0, 0, 0, 1, 1, 0, 1, 1};
static const double y[ROWS] = {0, 2, 8, 10};

static stillwood_model* fit_tree(void) {
  const stillwood_table table = stillwood_table_of_doubles(x, ROWS, COLUMNS);
  const stillwood_table targets = stillwood_table_of_doubles(y, ROWS, 1);
  stillwood_dataset* data = NULL;
  stillwood_options* options = NULL;
  stillwood_model* model = NULL;
  OK(stillwood_dataset_create(&table, &data));
  OK(stillwood_dataset_set_targets(data, &targets));
  OK(stillwood_options_create("decision_tree", "regression", &options));
  OK(stillwood_fit(options, data, NULL, &model));
  stillwood_options_free(options);
  stillwood_dataset_free(data);
  return model;
}

static int cancel(size_t done, size_t total, void* context) {
  (void)context;
  return done <= total;
}

int main(void) {
  const stillwood_table table = stillwood_table_of_doubles(x, ROWS, COLUMNS);
  const stillwood_explain_options too_few = {2, 0};
  const stillwood_execution impatient = {1, cancel, NULL};
  stillwood_model* model = fit_tree();
  stillwood_explainer* explainer = NULL;
  stillwood_explainer_info info;
  double values[SIZE];
  double errors[SIZE];
  double output[ROWS];
  stillwood_explanation out = {values, errors, SIZE, output, ROWS};

  REFUSED(stillwood_explainer_create(model, &too_few, &explainer), "n_permutations");
  REFUSED(stillwood_explainer_create(NULL, NULL, &explainer), "model is a null pointer");
  OK(stillwood_explainer_create(model, NULL, &explainer));
  stillwood_model_free(model);
  OK(stillwood_explainer_get_info(explainer, &info));
  CHECK(info.n_features == COLUMNS && info.n_outputs == 1 && info.exact);
  CHECK(strcmp(info.scale, "value") == 0 && info.base_values[0] == 5);

  OK(stillwood_explain(explainer, &table, NULL, &out));
  for (size_t i = 0; i < SIZE; ++i) {
    CHECK(fabs(values[i] - (x[i] - 0.5) * (i % COLUMNS == 0 ? 8 : 2)) < 1e-14);
    CHECK(errors[i] == 0 && output[i / COLUMNS] == y[i / COLUMNS]);
  }
  FAILS(stillwood_explain(explainer, &table, &impatient, &out), STILLWOOD_CANCELLED, "cancelled");
  out.output_capacity = ROWS - 1;
  REFUSED(stillwood_explain(explainer, &table, NULL, &out), "output has room for 3");
  out.output = out.standard_errors = NULL;
  OK(stillwood_explain(explainer, &table, NULL, &out));
  out.capacity = SIZE - 1;
  REFUSED(stillwood_explain(explainer, &table, NULL, &out), "values has room for 7");
  REFUSED(stillwood_explain(explainer, &table, NULL, NULL), "out is a null pointer");
  stillwood_explainer_free(explainer);
  return 0;
}
