#include "stillwood/series/predict/uncertainty.hpp"

#include "series_bridge.hpp"
#include "stillwood/series/predict/novelty.hpp"

using namespace stillwood;
using namespace stillwood::c;

stillwood_status stillwood_predict_series_quantiles(const stillwood_model* model,
                                                    const stillwood_table* series, size_t size,
                                                    const stillwood_table* case_values,
                                                    const double* levels, size_t n_levels,
                                                    const stillwood_execution* execution,
                                                    double* out, size_t capacity) {
  return guard([&] {
    with_series(series, size, [&](SeriesList x) {
      predict_series_quantiles(model_of(model), x, case_values_of(case_values),
                               span_of(levels, n_levels, "levels"), span_of(out, capacity, "out"),
                               execution_of(execution));
    });
  });
}

stillwood_status stillwood_predict_series_interval(const stillwood_model* model,
                                                   const stillwood_table* series, size_t size,
                                                   const stillwood_table* case_values,
                                                   double coverage,
                                                   const stillwood_execution* execution,
                                                   double* out, size_t capacity) {
  return guard([&] {
    with_series(series, size, [&](SeriesList x) {
      predict_series_interval(model_of(model), x, case_values_of(case_values), coverage,
                              span_of(out, capacity, "out"), execution_of(execution));
    });
  });
}

stillwood_status stillwood_predict_series_set(const stillwood_model* model,
                                              const stillwood_table* series, size_t size,
                                              const stillwood_table* case_values, double coverage,
                                              const stillwood_execution* execution, uint8_t* out,
                                              size_t capacity) {
  return guard([&] {
    with_series(series, size, [&](SeriesList x) {
      predict_series_set(model_of(model), x, case_values_of(case_values), coverage,
                         span_of(out, capacity, "out"), execution_of(execution));
    });
  });
}

stillwood_status stillwood_series_novelty(const stillwood_model* model,
                                          const stillwood_table* series, size_t size,
                                          const stillwood_table* case_values,
                                          const stillwood_execution* execution, double* out,
                                          size_t capacity) {
  return guard([&] {
    with_series(series, size, [&](SeriesList x) {
      series_novelty(model_of(model), x, case_values_of(case_values), span_of(out, capacity, "out"),
                     execution_of(execution));
    });
  });
}

stillwood_status stillwood_unusual_tests(const stillwood_model* model,
                                         const stillwood_table* series,
                                         const stillwood_table* case_values,
                                         stillwood_unusual_test* out, size_t capacity,
                                         size_t* size) {
  return guard([&] {
    const std::vector<UnusualTest> found =
        unusual_tests(model_of(model), table_of(series, "series"), case_values_of(case_values));
    const auto test_at = [&](size_t i) {
      const UnusualTest& test = found[i];
      return stillwood_unusual_test{test.feature, test.value, test.low, test.high, test.share};
    };
    deliver(std::min(found.size(), capacity), test_at, out, capacity, size);
  });
}
