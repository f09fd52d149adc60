// Running summaries of many models' predictions, from which each test row's terms follow.
//
// Each tally keeps its models in a few batches as well as all together. The terms without one
// batch give a jackknife standard error, in memory that does not grow with the number of models.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "stillwood/variance/decomposition.hpp"
#include "stillwood/variance/moments.hpp"
#include "stillwood/variance/test_set.hpp"

namespace stillwood::detail {

/// How often each class was predicted for each row.
class VoteTally {
 public:
  /// Returns the model's error rate.
  double add(const TestSet& test, Span<const std::int32_t> classes, std::size_t batch) {
    if (batch == batches_.size()) batches_.emplace_back();
    for (Counts* counts : {&all_, &batches_[batch]})
      counts->votes.resize(test.rows() * test.width());
    double error = 0;
    for (std::size_t i = 0; i < test.rows(); ++i) {
      const auto predicted = static_cast<std::size_t>(classes[i]);
      ++all_.votes[i * test.width() + predicted];
      ++batches_[batch].votes[i * test.width() + predicted];
      error += 1 - test.expected(i)[predicted];
    }
    ++all_.n_models;
    ++batches_[batch].n_models;
    return error / static_cast<double>(test.rows());
  }

  std::size_t n_batches() const { return batches_.size(); }

  /// Row by row.
  std::vector<double> shares(std::optional<std::size_t> without = {}) const {
    const Counts* const out = without ? &batches_[*without] : nullptr;
    const double n_models = all_.n_models - (out != nullptr ? out->n_models : 0);
    std::vector<double> shares(all_.votes.size());
    for (std::size_t j = 0; j < shares.size(); ++j) {
      shares[j] = (all_.votes[j] - (out != nullptr ? out->votes[j] : 0)) / n_models;
    }
    return shares;
  }

  std::vector<Terms<double>> terms(const TestSet& test, Decomposition kind,
                                   std::optional<std::size_t> without) const {
    const std::vector<double> votes = shares(without);
    std::vector<Terms<double>> terms(test.rows());
    for (std::size_t i = 0; i < test.rows(); ++i) {
      terms[i] =
          decompose_error_rate(kind, test.expected(i), {&votes[i * test.width()], test.width()});
    }
    return terms;
  }

 private:
  struct Counts {
    std::vector<std::uint32_t> votes;
    double n_models = 0;
  };

  Counts all_;
  std::vector<Counts> batches_;
};

/// The mean and scatter of the values that were predicted for each row.
class ValueTally {
 public:
  explicit ValueTally(const TestSet& test) : all_(test.rows(), test.width()) {}

  /// Returns the model's squared error.
  double add(const TestSet& test, const Table& values, std::size_t batch) {
    if (batch == batches_.size()) batches_.emplace_back(test.rows(), test.width());
    all_.add(values);
    batches_[batch].add(values);
    std::vector<double> row(test.width());
    double error = 0;
    for (std::size_t i = 0; i < test.rows(); ++i) {
      for (std::size_t c = 0; c < row.size(); ++c) row[c] = values(i, c);
      error += test.squared_noise(i) + test.squared_gap(i, row);
    }
    return error / static_cast<double>(test.rows());
  }

  std::size_t n_batches() const { return batches_.size(); }
  const PredictionMoments& all() const { return all_; }

  std::vector<Terms<double>> terms(const TestSet& test, Decomposition /*kind*/,
                                   std::optional<std::size_t> without) const {
    const PredictionMoments* const out = without ? &batches_[*without] : nullptr;
    const double n_models = all_.weight() - (out != nullptr ? out->weight() : 0);
    std::vector<Terms<double>> terms(test.rows());
    std::vector<double> mean;
    for (std::size_t i = 0; i < test.rows(); ++i) {
      mean.assign(all_.mean(i).begin(), all_.mean(i).end());
      double scatter = all_.scatter(i);
      if (out != nullptr) {  // Undoes the merging of two sets of moments.
        const double ratio = out->weight() / n_models;
        scatter -= out->scatter(i) + ratio * all_.weight() * squared_distance(mean, out->mean(i));
        for (std::size_t c = 0; c < mean.size(); ++c)
          mean[c] += ratio * (mean[c] - out->mean(i)[c]);
      }
      const double noise = test.squared_noise(i);
      const double bias = test.squared_gap(i, mean);
      const double variance = scatter / (n_models * static_cast<double>(test.width()));
      terms[i] = {noise + bias + variance, noise, bias, variance};
    }
    return terms;
  }

 private:
  PredictionMoments all_;
  std::vector<PredictionMoments> batches_;
};

}  // namespace stillwood::detail
