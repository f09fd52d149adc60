// How a pool's features are held while a forest learns: as floats, which halves their memory. Each
// is first taken from a typical value, in a unit that suits its channel, so that the rounding is
// relative to its own variation and not to the series' offset or units.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "stillwood/model/tree_builder.hpp"
#include "stillwood/series/signal/test_pool.hpp"
#include "stillwood/series/training/training_series.hpp"

namespace stillwood::detail {

class PoolPacking {
 public:
  /// `magnitudes` are by channel.
  PoolPacking(const ReadyPool& pool, const TrainingSeries& training,
              const std::vector<double>& magnitudes, Monitor& monitor) {
    choose_centres(pool, training, monitor);
    choose_units(pool.tests(), training, magnitudes);
    for (std::size_t f = 0; f < n_features(); ++f) features_.push_back(f);
    copies_.assign(n_features(), 1);
    repeat_case_tests(pool.tests());
  }

  std::size_t n_features() const { return centres_.size(); }
  /// The columns are the features, and then more copies of some.
  std::size_t n_columns() const { return features_.size(); }
  std::size_t feature_of(std::size_t column) const { return features_[column]; }
  std::size_t copies(std::size_t feature) const { return copies_[feature]; }

  WatchedTest watched(std::size_t feature) const {
    return {feature, centres_[feature], units_[feature]};
  }

  float pack(std::size_t feature, double value) const { return watched(feature).pack(value); }

  /// A feature whose packed values have this mean and deviation.
  Feature unpack(std::size_t feature, double mean, double deviation) const {
    return {false, {}, centres_[feature] + mean / units_[feature], deviation / units_[feature]};
  }

  /// Makes a test on a column one on its feature.
  void unpack(Rule& rule) const {
    const std::size_t f = features_[rule.feature];
    rule.feature = static_cast<std::uint32_t>(f);
    if (rule.threshold == largest) return;  // It parts the gaps from the values.
    const double packed = rule.threshold;
    rule.threshold = centres_[f] + packed / units_[f];
    if ((rule.threshold - centres_[f]) * units_[f] > packed)
      rule.threshold = std::nextafter(rule.threshold, -infinity);
  }

 private:
  /// The medians over a few series.
  void choose_centres(const ReadyPool& pool, const TrainingSeries& training, Monitor& monitor) {
    const std::vector<Row>& rows = training.sample().rows;
    const std::size_t n_rows = std::min<std::size_t>(rows.size(), 3);
    const std::size_t size = pool.tests().size();
    std::vector<double> values(n_rows * size);
    PoolEvaluator evaluator;
    for (std::size_t i = 0; i < n_rows; ++i)
      evaluator.evaluate(pool, training.signal(rows[i * rows.size() / n_rows]), &values[i * size],
                         monitor);
    std::vector<double> known;
    for (std::size_t f = 0; f < size; ++f) {
      known.clear();
      for (std::size_t at = f; at < values.size(); at += size) {
        if (!std::isnan(values[at])) known.push_back(values[at]);
      }
      std::sort(known.begin(), known.end());
      centres_.push_back(known.empty() ? 0 : known[known.size() / 2]);
    }
  }

  void choose_units(const TestPool& pool, const TrainingSeries& training,
                    std::vector<double> magnitudes) {
    const auto unit_of = [](double magnitude) {
      return PowerOfTwo::normalising(std::clamp(magnitude, 1e-200, 1e200))(1);
    };
    for (const Mixture& mixture : pool.mixtures) {
      double sum = 0;
      for (const MixedChannel& term : mixture)
        sum += std::abs(term.weight) * magnitudes[term.channel];
      magnitudes.push_back(sum);
    }
    for (const MotifTest& test : pool.motif_tests) {
      const bool is_distance = test.statistic == MotifStatistic::distance;
      units_.push_back(is_distance ? pool.motifs[test.motif].frame.unit : 1);
    }
    for (const IntervalTest& test : pool.interval_tests)
      units_.push_back(is_ratio(test.statistic) || is_envelope(test.view)
                           ? 1
                           : unit_of(magnitudes[test.channel]));
    for (const CaseTest& test : pool.case_tests) {
      double most = test.code ? 1 : 0;
      for (std::size_t i = 0; !test.code && i < training.sample().rows.size(); ++i) {
        const Signal& signal = training.signal(training.sample().rows[i]);
        most = std::max(most, std::abs(signal.case_values()[test.column]));
      }
      units_.push_back(unit_of(most));
    }
  }

  /// A case value would be lost among thousands of temporal tests. So each column of them counts as
  /// a 32nd of the pool, or all together as a quarter if that is less.
  void repeat_case_tests(const TestPool& pool) {
    if (pool.case_tests.empty()) return;
    std::vector<std::size_t> n_tests(pool.case_tests.back().column + 1);
    for (const CaseTest& test : pool.case_tests) ++n_tests[test.column];
    const std::size_t share =
        pool.first_case_test() / std::max<std::size_t>(32, 4 * n_tests.size());
    std::size_t f = pool.first_case_test();
    for (const CaseTest& test : pool.case_tests) {
      copies_[f] = std::max<std::size_t>(share / n_tests[test.column], 1);
      features_.insert(features_.end(), copies_[f] - 1, f);
      ++f;
    }
  }

  std::vector<double> centres_;
  std::vector<double> units_;
  std::vector<std::size_t> copies_;
  std::vector<std::size_t> features_;  // By column.
};

}  // namespace stillwood::detail
