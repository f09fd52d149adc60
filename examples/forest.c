/* Fits a forest, saves it, loads it again and classifies one row. */
#include <stdio.h>
#include <stdlib.h>

#include "stillwood/stillwood.h"

static void check(stillwood_status status) {
  if (status == STILLWOOD_OK) return;
  (void)fprintf(stderr, "stillwood: %s\n", stillwood_last_error());
  abort();
}

int main(void) {
  /* Temperature and vibration of six pumps. */
  const double x[] = {61, 0.2, 64, 0.3, 59, 0.1, 83, 0.9, 78, 1.1, 88, 0.7};
  const int32_t y[] = {0, 0, 0, 1, 1, 1};
  const char* const classes[] = {"sound", "worn"};
  const stillwood_table table = stillwood_table_of_doubles(x, 6, 2);

  stillwood_dataset* data = NULL;
  check(stillwood_dataset_create(&table, &data));
  check(stillwood_dataset_set_labels(data, y, 6));
  check(stillwood_dataset_set_class_names(data, classes, 2));

  stillwood_options* options = NULL;
  check(stillwood_options_create("extra_trees", "classification", &options));
  check(stillwood_options_set_int(options, "n_estimators", 50));
  check(stillwood_options_set_int(options, "random_state", 0));

  stillwood_model* model = NULL;
  check(stillwood_fit(options, data, NULL, &model));
  check(stillwood_save(model, "pumps.stillwood"));
  stillwood_model_free(model);
  stillwood_options_free(options);
  stillwood_dataset_free(data);

  const float pump[] = {80.0F, 0.8F};
  const stillwood_table row = stillwood_table_of_floats(pump, 1, 2);
  int32_t label = 0;
  const char* name = NULL;
  check(stillwood_load("pumps.stillwood", &model));
  check(stillwood_predict_classes(model, &row, NULL, &label, 1));
  check(stillwood_model_class_name(model, (size_t)label, &name));
  printf("The pump is %s.\n", name);
  stillwood_model_free(model);
  return label == 1 ? EXIT_SUCCESS : EXIT_FAILURE;
}
