// A bias/variance study (Geurts, 2002, section 3.2.4): fit a model to each of many learning
// samples, add its predictions for one test set, and then decompose the error.
//
// Predictions are not kept, so memory grows only by one number per model. A standard error allows
// for the luck of both the test rows and the learning samples. It counts their interaction twice,
// and so errs on the large side.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "stillwood/core/unfused_begin.inc"

#include "stillwood/variance/decomposition.hpp"
#include "stillwood/variance/moments.hpp"
#include "stillwood/variance/tallies.hpp"
#include "stillwood/variance/test_set.hpp"

namespace stillwood {

/// One term of a decomposition. The standard error is NaN with one sample, or one test group.
struct Figure {
  double mean = 0;
  double standard_error = 0;
  std::vector<double> per_row;
};

struct ErrorReport : Terms<Figure> {
  /// Each model's error rate, or squared error, in the order in which they were added.
  std::vector<double> errors;
  /// The variance of those errors (section 3.4.1).
  double error_variance = 0;
};

/// The two parts of the squared error's variance (eq. 4.28). They add up to it, and a part whose
/// true value is near 0 can come out slightly negative.
struct VarianceSplit {
  double sample;     ///< What would remain if each model were averaged over all seeds.
  double algorithm;  ///< What the seed adds, for a given sample.
};

/// Adds up the predictions of many models for one test set, and decomposes their error.
class Study {
 public:
  /// Each run of `n_seeds` models must have learned from one sample.
  explicit Study(TestSet test, std::size_t n_seeds = 1)
      : test_(std::move(test)), n_seeds_(n_seeds), values_(test_) {
    detail::require(n_seeds >= 1, "n_seeds must be at least 1");
  }

  const TestSet& test_set() const { return test_; }

  /// Adds one model's predicted classes, for the decompositions of the error rate.
  void add_classes(Span<const std::int32_t> classes) {
    detail::require(test_.has_classes(), "a regression study takes values, not classes");
    detail::require(classes.size() == test_.rows(), "classes has ", classes.size(), " values for ",
                    test_.rows(), " rows");
    detail::check_classes(classes, test_.width(), "classes");
    error_rates_.push_back(votes_.add(test_, classes, batch_of(error_rates_.size())));
  }

  /// Adds one model's outputs or class probabilities, for the squared error.
  void add_values(const Table& values) {
    detail::check_finite(values, test_.rows(), test_.width(), "the prediction");
    squared_errors_.push_back(values_.add(test_, values, batch_of(squared_errors_.size())));
    if (n_seeds_ == 1) return;
    if (!same_sample_) same_sample_.emplace(test_.rows(), test_.width());
    same_sample_->add(values);
    if (squared_errors_.size() % n_seeds_ != 0) return;
    const std::vector<double> variances = same_sample_->variances();
    variance_within_ += detail::mean_of(variances);
    same_sample_.reset();
  }

  ErrorReport decompose(Decomposition kind) const {
    return kind == Decomposition::squared_error ? report(values_, kind, squared_errors_)
                                                : report(votes_, kind, error_rates_);
  }

  /// Row by row: the mean of the values, and the share of the models that predicted each class.
  const std::vector<double>& mean_values() const {
    check_complete(squared_errors_, "values");
    return values_.all().means();
  }
  std::vector<double> vote_shares() const {
    check_complete(error_rates_, "classes");
    return votes_.shares();
  }

  VarianceSplit split_variance() const {
    detail::require(n_seeds_ >= 2, "splitting the variance needs n_seeds of 2 or more");
    check_complete(squared_errors_, "values");
    // An unbiased variance within samples, scaled as the total is: by (models - 1) / models.
    const auto n_models = static_cast<double>(squared_errors_.size());
    const auto n_seeds = static_cast<double>(n_seeds_);
    const double within = variance_within_ * n_seeds / n_models * n_seeds / (n_seeds - 1);
    const double algorithm = within * (n_models - 1) / n_models;
    const std::vector<double> total = values_.all().variances();
    return {detail::mean_of(total) - algorithm, algorithm};
  }

  /// This study's error less the baseline's, with a paired standard error. Both must have met the
  /// same test rows, and the same samples in the same order.
  Figure difference(const Study& baseline, Decomposition kind) const {
    // Any decomposition of the error rate will do, and not all of them report that very error.
    if (kind != Decomposition::squared_error) kind = Decomposition::tibshirani;
    ErrorReport ours = decompose(kind);
    const ErrorReport theirs = baseline.decompose(kind);
    detail::require(baseline.test_.rows() == test_.rows() && baseline.n_seeds_ == n_seeds_ &&
                        theirs.errors.size() == ours.errors.size(),
                    "the baseline has another number of test rows, samples or seeds");
    Figure gap{ours.error.mean - theirs.error.mean, 0, std::move(ours.error.per_row)};
    for (std::size_t i = 0; i < test_.rows(); ++i) gap.per_row[i] -= theirs.error.per_row[i];
    for (std::size_t m = 0; m < ours.errors.size(); ++m) ours.errors[m] -= theirs.errors[m];
    gap.standard_error = standard_error(gap.per_row, ours.errors);
    return gap;
  }

 private:
  static constexpr std::size_t most_batches = 10;

  std::size_t batch_of(std::size_t model) const { return model / n_seeds_ % most_batches; }

  void check_complete(Span<const double> per_model, const char* what) const {
    detail::require(!per_model.empty(), "no ", what, " have been added to the study");
    detail::require(per_model.size() % n_seeds_ == 0, "the last sample has ",
                    per_model.size() % n_seeds_, " of its ", n_seeds_, " models");
  }

  /// The standard error of a mean loss, given its means by test row and by model.
  double standard_error(Span<const double> per_row, Span<const double> per_model) const {
    std::vector<double> per_sample;
    for (std::size_t first = 0; first < per_model.size(); first += n_seeds_) {
      per_sample.push_back(detail::mean_of(per_model.subspan(first, n_seeds_)));
    }
    const double between_rows = test_.variance_of_mean(per_row);
    if (per_sample.size() < 2) return detail::not_a_number;
    const auto n = static_cast<double>(per_sample.size());
    return std::sqrt(between_rows + detail::scatter_of(per_sample) / (n * (n - 1)));
  }

  static Terms<Figure> figures_of(const std::vector<Terms<double>>& rows) {
    Terms<Figure> figures;
    for (const Terms<double>& row : rows) {
      detail::for_each_term([](Figure& f, double term) { f.per_row.push_back(term); }, figures,
                            row);
    }
    detail::for_each_term([](Figure& f) { f.mean = detail::mean_of(f.per_row); }, figures);
    return figures;
  }

  template <class Tally>
  ErrorReport report(const Tally& tally, Decomposition kind,
                     const std::vector<double>& errors) const {
    check_complete(errors, kind == Decomposition::squared_error ? "values" : "classes");
    const auto n_models = static_cast<double>(errors.size());
    ErrorReport result{
        figures_of(tally.terms(test_, kind, std::nullopt)), errors,
        n_models > 1 ? detail::scatter_of(errors) / (n_models - 1) : detail::not_a_number};
    const std::size_t n_batches = tally.n_batches();
    Terms<std::vector<double>> jackknife;
    for (std::size_t batch = 0; batch < n_batches && n_batches > 1; ++batch) {
      const Terms<Figure> rest = figures_of(tally.terms(test_, kind, batch));
      detail::for_each_term([](auto& means, const Figure& f) { means.push_back(f.mean); },
                            jackknife, rest);
    }
    const auto add_standard_error = [&](Figure& figure, const std::vector<double>& means) {
      const auto n = static_cast<double>(n_batches);
      const double between_samples =
          means.empty() ? detail::not_a_number : detail::scatter_of(means) * (n - 1) / n;
      figure.standard_error = std::sqrt(test_.variance_of_mean(figure.per_row) + between_samples);
    };
    detail::for_each_term(add_standard_error, result, jackknife);
    // The error is a plain mean over the samples, and each of them says more than a batch does.
    if (kind != Decomposition::kong_dietterich) {
      result.error.standard_error = standard_error(result.error.per_row, errors);
    }
    return result;
  }

  TestSet test_;
  std::size_t n_seeds_;
  detail::VoteTally votes_;
  detail::ValueTally values_;
  std::vector<double> error_rates_;
  std::vector<double> squared_errors_;
  std::optional<PredictionMoments> same_sample_;
  double variance_within_ = 0;  ///< Summed over the samples.
};

}  // namespace stillwood

#include "stillwood/core/unfused_end.inc"
