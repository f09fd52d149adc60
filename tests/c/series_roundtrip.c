/* series_roundtrip MODEL SERIES NEW_MODEL [OPTION VALUE]...
 *
 * Writes MODEL's predictions for SERIES to standard output, and saves a model of the same learner
 * that it fits to them. Each series is doubles: its label or target, its length, and its samples
 * one instant after another. */
#include "check.h"

enum { most_series = 100, most_values = 20000 };

int main(int argc, char** argv) {
  static double values[most_values];
  static double out[most_values];
  stillwood_table series[most_series];
  int32_t labels[most_series];
  double targets[most_series];
  CHECK(argc >= 4);

  stillwood_model* model = NULL;
  stillwood_model_info info;
  stillwood_series_info shape;
  OK(stillwood_load(argv[1], &model));
  OK(stillwood_model_describe(model, &info));
  OK(stillwood_model_describe_series(model, &shape));

  FILE* file = fopen(argv[2], "rb");
  CHECK(file != NULL);
  const size_t n_values = fread(values, sizeof(double), most_values, file);
  CHECK(fclose(file) == 0 && n_values < most_values);
  size_t size = 0;
  for (size_t at = 0; at < n_values && size < most_series; ++size) {
    const size_t length = (size_t)values[at + 1];
    const stillwood_table interleaved = {
        values + at + 2, shape.n_channels, length, 1, (ptrdiff_t)shape.n_channels,
        STILLWOOD_DOUBLE};
    series[size] = interleaved;
    targets[size] = values[at];
    labels[size] = (int32_t)values[at];
    at += 2 + length * shape.n_channels;
  }
  OK(stillwood_predict_series(model, series, size, NULL, out, most_values));
  CHECK(fwrite(out, sizeof(double), size * info.width, stdout) == size * info.width);

  stillwood_options* options = NULL;
  stillwood_series_dataset* data = NULL;
  stillwood_model* fitted = NULL;
  const stillwood_table responses = stillwood_table_of_doubles(targets, size, 1);
  OK(stillwood_options_create(info.learner, info.n_classes > 0 ? "classification" : "regression",
                              &options));
  for (int i = 4; i + 1 < argc; i += 2) OK(stillwood_options_set(options, argv[i], argv[i + 1]));
  OK(stillwood_series_dataset_create(series, size, &data));
  OK(info.n_classes > 0 ? stillwood_series_dataset_set_labels(data, labels, size)
                        : stillwood_series_dataset_set_targets(data, &responses));
  OK(stillwood_fit_series(options, data, NULL, &fitted));
  OK(stillwood_save(fitted, argv[3]));

  stillwood_model_free(fitted);
  stillwood_series_dataset_free(data);
  stillwood_options_free(options);
  stillwood_model_free(model);
  return 0;
}
