/* Fits an auto forest to text categories, and classifies a table of new rows by name.
 * categories.cpp does the same in C++. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "stillwood/stillwood.h"

enum { N_ROWS = 120, N_NEW = 3, N_COLUMNS = 3, N_CLASSES = 2 };

static void check(stillwood_status status) {
  if (status == STILLWOOD_OK) return;
  (void)fprintf(stderr, "stillwood: %s\n", stillwood_last_error());
  abort();
}

/* A parcel is late if it leaves depot 031, or goes far by bike. */
static stillwood_model* fit(void) {
  const char* const depots[] = {"007", "012", "031", "048"};
  const char* const vehicles[] = {"van", "lorry", "bike"};
  const char* const classes[] = {"on time", "late"};
  const char* depot[N_ROWS];
  const char* vehicle[N_ROWS];
  double distance[N_ROWS];
  int32_t late[N_ROWS];
  for (int i = 0; i < N_ROWS; ++i) {
    depot[i] = depots[i % 4];
    vehicle[i] = vehicles[i % 3];
    distance[i] = i * 7 % 23;
    late[i] = i % 4 == 2 || (i % 3 == 2 && distance[i] > 10);
  }

  stillwood_frame* frame = NULL;
  check(stillwood_frame_create(&frame));
  check(stillwood_frame_add_text(frame, "depot", depot, N_ROWS));
  check(stillwood_frame_add_text(frame, "vehicle", vehicle, N_ROWS));
  check(stillwood_frame_add_numbers(frame, "distance", distance, N_ROWS));

  stillwood_dataset* data = NULL;
  stillwood_options* options = NULL;
  stillwood_model* model = NULL;
  check(stillwood_dataset_from_frame(frame, NULL, &data));
  check(stillwood_dataset_set_labels(data, late, N_ROWS));
  check(stillwood_dataset_set_class_names(data, classes, N_CLASSES));
  check(stillwood_options_create("auto_forest", "classification", &options));
  check(stillwood_options_set_int(options, "random_state", 0));
  check(stillwood_fit(options, data, NULL, &model));
  stillwood_options_free(options);
  stillwood_dataset_free(data);
  stillwood_frame_free(frame);
  return model;
}

int main(void) {
  stillwood_model* model = fit();

  /* The model knows its categories, and finds columns by name. A new category counts as a gap. */
  const char* const vehicle[N_NEW] = {"van", "bike", "drone"};
  const char* const depot[N_NEW] = {"007", "007", "031"};
  const double distance[N_NEW] = {20, 20, 3};
  const char* const expected[N_NEW] = {"on time", "late", "late"};
  stillwood_frame* frame = NULL;
  check(stillwood_frame_create(&frame));
  check(stillwood_frame_add_text(frame, "vehicle", vehicle, N_NEW));
  check(stillwood_frame_add_text(frame, "depot", depot, N_NEW));
  check(stillwood_frame_add_numbers(frame, "distance", distance, N_NEW));

  double coded[N_NEW * N_COLUMNS];
  double probabilities[N_NEW * N_CLASSES];
  int32_t labels[N_NEW];
  const stillwood_table rows = stillwood_table_of_doubles(coded, N_NEW, N_COLUMNS);
  check(stillwood_encode(model, frame, coded, sizeof coded / sizeof(double)));
  check(
      stillwood_predict(model, &rows, NULL, probabilities, sizeof probabilities / sizeof(double)));
  check(stillwood_predict_classes(model, &rows, NULL, labels, N_NEW));
  stillwood_frame_free(frame);

  int status = EXIT_SUCCESS;
  for (int i = 0; i < N_NEW; ++i) {
    const char* name = NULL;
    check(stillwood_model_class_name(model, (size_t)labels[i], &name));
    printf("By %s from depot %s: %s (%.0f%%)\n", vehicle[i], depot[i], name,
           100 * probabilities[(i * N_CLASSES) + labels[i]]);
    if (strcmp(name, expected[i]) != 0) status = EXIT_FAILURE;
  }
  stillwood_model_free(model);
  return status;
}
