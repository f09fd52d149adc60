#include <math.h>

#include "check.h"

#define NEAR(value, expected) CHECK(fabs((value) - (expected)) < 1e-12)

/* Ten models' votes at one point of figure 3.5 of Geurts (2002). */
static stillwood_study* worked_example(const int32_t* votes) {
  const double truth[] = {0.7, 0.2, 0.1};
  const stillwood_table table = stillwood_table_of_doubles(truth, 1, 3);
  stillwood_study* study = NULL;
  OK(stillwood_study_of_probabilities(&table, NULL, &study));
  for (size_t model = 0; model < 10; ++model) {
    OK(stillwood_study_add_classes(study, &votes[model], 1));
  }
  return study;
}

static void test_the_error_rate(void) {
  const int32_t steady_votes[] = {0, 1, 1, 1, 1, 1, 1, 1, 1, 2};
  const int32_t wavering_votes[] = {0, 0, 0, 0, 1, 1, 1, 1, 1, 2};
  stillwood_study* steady = worked_example(steady_votes);
  stillwood_study* wavering = worked_example(wavering_votes);
  stillwood_error_report report;
  OK(stillwood_study_decompose(wavering, "tibshirani", &report));
  NEAR(report.mean.error, 0.61);
  NEAR(report.mean.noise, 0.3);
  NEAR(report.mean.bias, 0.5);
  NEAR(report.mean.variance, -0.19);

  double values[10];
  size_t size = 0;
  OK(stillwood_study_errors(wavering, "tibshirani", values, 10, &size));
  CHECK(size == 10);
  NEAR(values[9], 0.9);
  OK(stillwood_study_vote_shares(wavering, values, 3));
  NEAR(values[1], 0.5);
  OK(stillwood_study_difference(steady, wavering, "heskes", &values[0], &values[1]));
  NEAR(values[0], 0.76 - 0.61);

  REFUSED(stillwood_study_decompose(steady, "friedman", &report), "one of tibshirani");
  REFUSED(stillwood_study_decompose(steady, "squared_error", &report), "no values");
  stillwood_study_free(steady);
  stillwood_study_free(wavering);
}

static void test_the_squared_error(void) {
  const float targets[] = {1, 12};
  const double truth[] = {0, 10};
  const double predictions[4][2] = {{0, 10}, {2, 10}, {4, 10}, {6, 10}};
  const int64_t groups[] = {5, 6};
  const stillwood_study_design design = {groups, 2};
  const stillwood_table observed = stillwood_table_of_floats(targets, 2, 1);
  const stillwood_table known = stillwood_table_of_doubles(truth, 2, 1);
  stillwood_study* study = NULL;
  OK(stillwood_study_of_targets(&observed, &known, &design, &study));
  for (size_t model = 0; model < 4; ++model) {
    const stillwood_table values = stillwood_table_of_doubles(predictions[model], 2, 1);
    OK(stillwood_study_add_values(study, &values));
  }

  stillwood_terms rows[2];
  size_t size = 0;
  OK(stillwood_study_rows(study, "squared_error", NULL, 0, &size));
  CHECK(size == 2);
  REFUSED(stillwood_study_rows(study, "squared_error", rows, 1, &size), "room for 1");
  OK(stillwood_study_rows(study, "squared_error", rows, 2, &size));
  NEAR(rows[0].noise, 1);
  NEAR(rows[0].bias, 9);
  NEAR(rows[0].variance, 5);
  NEAR(rows[1].error, 4);

  double values[2];
  OK(stillwood_study_mean_values(study, values, 2));
  NEAR(values[0], 3);
  OK(stillwood_study_split_variance(study, &values[0], &values[1]));
  NEAR(values[0], 1.75);
  NEAR(values[1], 0.75);
  stillwood_study_free(study);
}

static void test_ambiguity(void) {
  const double members[2][2] = {{1, 0}, {0, 1}};
  stillwood_moments* moments = NULL;
  double values[2];
  OK(stillwood_moments_create(1, 2, &moments));
  REFUSED(stillwood_moments_variances(moments, values, 1), "no predictions");
  for (size_t member = 0; member < 2; ++member) {
    const stillwood_table predictions = stillwood_table_of_doubles(members[member], 1, 2);
    REFUSED(stillwood_moments_add(moments, &predictions, -1), "weight");
    OK(stillwood_moments_add(moments, &predictions, member == 0 ? 3 : 1));
  }
  OK(stillwood_moments_means(moments, values, 2));
  NEAR(values[0], 0.75);
  OK(stillwood_moments_variances(moments, values, 1));
  NEAR(values[0], 0.1875);
  stillwood_moments_free(moments);
}

static void test_bad_arguments(void) {
  const int32_t labels[] = {0, 2};
  const int32_t negative[] = {0, -1};
  stillwood_study* study = NULL;
  stillwood_moments* moments = NULL;
  stillwood_error_report report;
  REFUSED(stillwood_study_of_labels(labels, 2, 2, NULL, &study), "labels holds 2 at row 1");
  REFUSED(stillwood_study_of_labels(NULL, 2, 3, NULL, &study), "labels is a null pointer");
  REFUSED(stillwood_study_of_labels(labels, 0, 3, NULL, &study), "at least one row");
  REFUSED(stillwood_study_of_labels(labels, 2, SIZE_MAX / 2 + 1, NULL, &study), "too many");
  REFUSED(stillwood_study_of_targets(NULL, NULL, NULL, &study), "targets");
  REFUSED(stillwood_moments_create(SIZE_MAX, 2, &moments), "too many");
  REFUSED(stillwood_study_decompose(NULL, "heskes", &report), "study is a null pointer");
  CHECK(study == NULL && moments == NULL);

  OK(stillwood_study_of_labels(labels, 2, 3, NULL, &study));
  REFUSED(stillwood_study_add_classes(study, negative, 2), "classes holds -1");
  REFUSED(stillwood_study_add_classes(study, labels, 1), "1 values for 2 rows");
  OK(stillwood_study_add_classes(study, labels, 2));
  REFUSED(stillwood_study_decompose(study, NULL, &report), "decomposition is a null pointer");
  REFUSED(stillwood_study_decompose(study, "heskes", NULL), "report is a null pointer");
  stillwood_study_free(study);
  stillwood_study_free(NULL);
}

int main(void) {
  test_the_error_rate();
  test_the_squared_error();
  test_ambiguity();
  test_bad_arguments();
  return 0;
}
