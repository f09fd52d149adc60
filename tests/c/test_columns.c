/* Times, ordered categories, and finding a category by its value. */
#include <math.h>

#include "check.h"

enum { ROWS = 4, COLUMNS = 4 };

static double x[ROWS * COLUMNS] = {0, 0, 0, 0, 0, 1, 0, 0, 0, 2, 0, 0, 0, 2, 0, 0};
static const int32_t labels[ROWS] = {0, 1, 1, 2};

static stillwood_dataset* make_dataset(void) {
  const char* const days[ROWS] = {"2024-01-30", "2024-01-30", "2024-01-30T01:00+01", "2024-02-01"};
  const char* const sizes[] = {"small", "medium", "large"};
  const char* const terms[] = {"Two year", "(0, 10]", "007", "8", "08"};
  const char* const rates[] = {"0.1", "2"};
  const stillwood_table table = stillwood_table_of_doubles(x, ROWS, COLUMNS);
  stillwood_dataset* data = NULL;
  for (size_t i = 0; i < ROWS; ++i) {
    OK(stillwood_read_time(STILLWOOD_INSTANT, days[i], &x[COLUMNS * i]));
  }
  CHECK(x[0] == 1706572800 && x[2 * COLUMNS] == x[0]);
  OK(stillwood_dataset_create(&table, &data));
  OK(stillwood_dataset_set_labels(data, labels, ROWS));
  OK(stillwood_dataset_set_time(data, 0, STILLWOOD_INSTANT));
  OK(stillwood_dataset_set_ordered(data, 1, sizes, 3));
  OK(stillwood_dataset_set_categorical(data, 2, terms, 5));
  OK(stillwood_dataset_set_categorical(data, 3, rates, 2));
  return data;
}

static int32_t code_of(const stillwood_model* model, size_t feature, const char* name) {
  int32_t code = 99;
  OK(stillwood_model_category_code(model, feature, name, &code));
  return code;
}

static void test_categories_are_found_by_value(const stillwood_model* model) {
  int32_t code = 99;
  CHECK(code_of(model, 1, "Large") == 2 && code_of(model, 1, "tiny") == -1);
  CHECK(code_of(model, 2, " two  YEAR") == 0 && code_of(model, 2, "(0.0,10.0]") == 1);
  CHECK(code_of(model, 2, "7") == -1 && code_of(model, 2, "\xff\xe2") == -1);
  CHECK(code_of(model, 3, "0.10") == 0 && code_of(model, 3, "2.0") == 1);
  OK(stillwood_model_number_code(model, 2, 7, &code));
  CHECK(code == 2);
  OK(stillwood_model_number_code(model, 3, 0.1F, &code));
  CHECK(code == 0);
  REFUSED(stillwood_model_number_code(model, 0, 1, &code), "no named categories");
}

static void test_the_model_knows_its_columns(const stillwood_model* model) {
  const int kinds[] = {STILLWOOD_INSTANT, STILLWOOD_ORDERED, STILLWOOD_CATEGORY};
  char text[400];
  size_t size = 0;
  for (size_t f = 0; f < 3; ++f) {
    int kind = -1;
    OK(stillwood_model_feature_kind(model, f, &kind));
    CHECK(kind == kinds[f]);
  }
  OK(stillwood_export_text(model, 0, 6, text, sizeof text, &size));
  CHECK(strstr(text, "x0 <= 2024-01-31") && strstr(text, "x1 > small"));
  OK(stillwood_time_text(STILLWOOD_DURATION, 91800, text, sizeof text, &size));
  CHECK(strcmp(text, "1 day 01:30") == 0);
}

static void test_an_unknown_ordered_category_is_missing(const stillwood_model* model) {
  const double rows[] = {x[0], 0, 0, 0, x[0], NAN, 0, 0, x[0], code_of(model, 1, "tiny"), 0, 0};
  const stillwood_table table = stillwood_table_of_doubles(rows, 3, COLUMNS);
  int32_t found[3];
  OK(stillwood_predict_classes(model, &table, NULL, found, 3));
  CHECK(found[0] == 0 && found[1] == 1 && found[2] == 1);
}

int main(void) {
  stillwood_dataset* data = make_dataset();
  stillwood_options* options = NULL;
  stillwood_model* fitted = NULL;
  stillwood_model* model = NULL;
  char bytes[4000];
  size_t size = 0;
  OK(stillwood_options_create("decision_tree", "classification", &options));
  OK(stillwood_fit(options, data, NULL, &fitted));
  OK(stillwood_save_memory(fitted, bytes, sizeof bytes, &size));
  OK(stillwood_load_memory(bytes, size, &model));
  test_categories_are_found_by_value(model);
  test_the_model_knows_its_columns(model);
  test_an_unknown_ordered_category_is_missing(model);
  stillwood_model_free(fitted);
  stillwood_model_free(model);

  REFUSED(stillwood_read_time(STILLWOOD_INSTANT, "31/01/2024", x), "ISO 8601");
  REFUSED(stillwood_dataset_set_time(data, 0, STILLWOOD_NUMBER), "kind is 0");
  x[1] = 3;
  REFUSED(stillwood_fit(options, data, NULL, &model), "whole codes from 0 to 2");
  x[1] = 0;
  OK(stillwood_dataset_set_time(data, 2, STILLWOOD_DURATION));
  REFUSED(stillwood_fit(options, data, NULL, &model), "be a time and have categories");
  stillwood_options_free(options);
  stillwood_dataset_free(data);
  return EXIT_SUCCESS;
}
