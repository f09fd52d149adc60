/* The C side of the cross-language tests. Arrays are files of raw native numbers.
 *
 *   roundtrip predict MODEL X OUT
 *   roundtrip fit LEARNER TASK COLUMNS X Y MODEL [OPTION VALUE]...
 */
#include "check.h"

static void* read_all(const char* path, size_t* size) {
  FILE* file = fopen(path, "rb");
  CHECK(file != NULL && fseek(file, 0, SEEK_END) == 0);
  *size = (size_t)ftell(file);
  void* bytes = malloc(*size);
  CHECK(fseek(file, 0, SEEK_SET) == 0 && fread(bytes, 1, *size, file) == *size &&
        fclose(file) == 0);
  return bytes;
}

static int predict(char** arguments) {
  stillwood_model* model = NULL;
  stillwood_model_info info;
  size_t size = 0;
  if (stillwood_load(arguments[0], &model) != STILLWOOD_OK) {
    puts(stillwood_last_error());
    return EXIT_FAILURE;
  }
  OK(stillwood_model_describe(model, &info));
  double* x = read_all(arguments[1], &size);
  const stillwood_table table =
      stillwood_table_of_doubles(x, size / sizeof(double) / info.n_features, info.n_features);
  const size_t n_values = table.rows * info.width;
  double* out = malloc(n_values * sizeof(double));
  OK(stillwood_predict(model, &table, NULL, out, n_values));
  FILE* file = fopen(arguments[2], "wb");
  CHECK(file != NULL && fwrite(out, sizeof(double), n_values, file) == n_values &&
        fclose(file) == 0);
  free(out);
  free(x);
  stillwood_model_free(model);
  return EXIT_SUCCESS;
}

static int fit(char** arguments) {
  stillwood_options* options = NULL;
  stillwood_dataset* data = NULL;
  stillwood_model* model = NULL;
  size_t size = 0;
  OK(stillwood_options_create(arguments[0], arguments[1], &options));
  for (char** pair = arguments + 6; *pair != NULL; pair += 2)
    OK(stillwood_options_set(options, pair[0], pair[1]));
  const size_t columns = strtoul(arguments[2], NULL, 10);
  double* x = read_all(arguments[3], &size);
  const stillwood_table table =
      stillwood_table_of_doubles(x, size / sizeof(double) / columns, columns);
  void* y = read_all(arguments[4], &size);
  const stillwood_table targets = stillwood_table_of_doubles(y, table.rows, 1);
  OK(stillwood_dataset_create(&table, &data));
  OK(strcmp(arguments[1], "regression") == 0 ? stillwood_dataset_set_targets(data, &targets)
                                             : stillwood_dataset_set_labels(data, y, table.rows));
  OK(stillwood_fit(options, data, NULL, &model));
  OK(stillwood_save(model, arguments[5]));
  stillwood_model_free(model);
  stillwood_dataset_free(data);
  stillwood_options_free(options);
  free(x);
  free(y);
  return EXIT_SUCCESS;
}

int main(int count, char** arguments) {
  if (count == 5 && strcmp(arguments[1], "predict") == 0) return predict(arguments + 2);
  CHECK(count >= 8 && count % 2 == 0 && strcmp(arguments[1], "fit") == 0);
  return fit(arguments + 2);
}
