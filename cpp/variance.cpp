#include <utility>

#include "bridge.hpp"
#include "stillwood/variance/study.hpp"

using namespace stillwood;
using namespace stillwood::c;

struct stillwood_study {
  Study study;
};

struct stillwood_moments {
  PredictionMoments moments;
};

namespace {

Study designed(TestSet test, const stillwood_study_design* design) {
  if (design == nullptr) return Study(std::move(test));
  if (design->groups != nullptr) test.set_groups({design->groups, test.rows()});
  return Study(std::move(test), std::max<size_t>(design->n_seeds, 1));
}

const Study& study_of(const stillwood_study* study) { return non_null(study, "study")->study; }

Decomposition kind_of(const char* name) {
  return decomposition_named(non_null(name, "decomposition"));
}

template <class Pick>
stillwood_terms terms_of(const ErrorReport& report, Pick pick) {
  return {pick(report.error), pick(report.noise), pick(report.bias), pick(report.variance)};
}

}  // namespace

stillwood_status stillwood_study_of_labels(const int32_t* labels, size_t rows, size_t n_classes,
                                           const stillwood_study_design* design,
                                           stillwood_study** study) {
  return create(study, "study", [&] {
    return designed(TestSet::of_labels(span_of(labels, rows, "labels"), n_classes), design);
  });
}

stillwood_status stillwood_study_of_probabilities(const stillwood_table* truth,
                                                  const stillwood_study_design* design,
                                                  stillwood_study** study) {
  return create(study, "study", [&] {
    return designed(TestSet::of_probabilities(table_of(truth, "truth")), design);
  });
}

stillwood_status stillwood_study_of_targets(const stillwood_table* targets,
                                            const stillwood_table* truth,
                                            const stillwood_study_design* design,
                                            stillwood_study** study) {
  return create(study, "study", [&] {
    const Table observed = table_of(targets, "targets");
    return designed(truth == nullptr ? TestSet::of_targets(observed)
                                     : TestSet::of_function(observed, table_of(truth, "truth")),
                    design);
  });
}

void stillwood_study_free(stillwood_study* study) { delete study; }

stillwood_status stillwood_study_add_classes(stillwood_study* study, const int32_t* classes,
                                             size_t rows) {
  return guard(
      [&] { non_null(study, "study")->study.add_classes(span_of(classes, rows, "classes")); });
}

stillwood_status stillwood_study_add_values(stillwood_study* study, const stillwood_table* values) {
  return guard([&] { non_null(study, "study")->study.add_values(table_of(values, "values")); });
}

stillwood_status stillwood_study_decompose(const stillwood_study* study, const char* decomposition,
                                           stillwood_error_report* report) {
  return guard([&] {
    const ErrorReport found = study_of(study).decompose(kind_of(decomposition));
    *non_null(report, "report") = {
        terms_of(found, [](const Figure& figure) { return figure.mean; }),
        terms_of(found, [](const Figure& figure) { return figure.standard_error; }),
        found.error_variance};
  });
}

stillwood_status stillwood_study_rows(const stillwood_study* study, const char* decomposition,
                                      stillwood_terms* out, size_t capacity, size_t* size) {
  return guard([&] {
    const ErrorReport found = study_of(study).decompose(kind_of(decomposition));
    const auto row = [&](size_t i) {
      return terms_of(found, [i](const Figure& figure) { return figure.per_row[i]; });
    };
    deliver(found.error.per_row.size(), row, out, capacity, size);
  });
}

stillwood_status stillwood_study_errors(const stillwood_study* study, const char* decomposition,
                                        double* out, size_t capacity, size_t* size) {
  return guard([&] {
    const std::vector<double> errors = study_of(study).decompose(kind_of(decomposition)).errors;
    deliver(errors.size(), [&](size_t model) { return errors[model]; }, out, capacity, size);
  });
}

stillwood_status stillwood_study_mean_values(const stillwood_study* study, double* out,
                                             size_t capacity) {
  return guard([&] { deliver(study_of(study).mean_values(), out, capacity); });
}

stillwood_status stillwood_study_vote_shares(const stillwood_study* study, double* out,
                                             size_t capacity) {
  return guard([&] { deliver(study_of(study).vote_shares(), out, capacity); });
}

stillwood_status stillwood_study_split_variance(const stillwood_study* study, double* sample,
                                                double* algorithm) {
  return guard([&] {
    const VarianceSplit split = study_of(study).split_variance();
    *non_null(sample, "sample") = split.sample;
    *non_null(algorithm, "algorithm") = split.algorithm;
  });
}

stillwood_status stillwood_study_difference(const stillwood_study* study,
                                            const stillwood_study* baseline,
                                            const char* decomposition, double* difference,
                                            double* standard_error) {
  return guard([&] {
    const Figure gap =
        study_of(study).difference(non_null(baseline, "baseline")->study, kind_of(decomposition));
    *non_null(difference, "difference") = gap.mean;
    *non_null(standard_error, "standard_error") = gap.standard_error;
  });
}

stillwood_status stillwood_moments_create(size_t rows, size_t width, stillwood_moments** moments) {
  return create(moments, "moments", [&] { return PredictionMoments(rows, width); });
}

void stillwood_moments_free(stillwood_moments* moments) { delete moments; }

stillwood_status stillwood_moments_add(stillwood_moments* moments,
                                       const stillwood_table* predictions, double weight) {
  return guard([&] {
    non_null(moments, "moments")->moments.add(table_of(predictions, "predictions"), weight);
  });
}

stillwood_status stillwood_moments_means(const stillwood_moments* moments, double* out,
                                         size_t capacity) {
  return guard([&] { deliver(non_null(moments, "moments")->moments.means(), out, capacity); });
}

stillwood_status stillwood_moments_variances(const stillwood_moments* moments, double* out,
                                             size_t capacity) {
  return guard([&] { deliver(non_null(moments, "moments")->moments.variances(), out, capacity); });
}
