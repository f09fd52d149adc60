// Whether rows with equal features are copies of one case, or separate cases.
//
// Copies, as in a bootstrap sample, must stay in one fold: a copy that judged its twin would favour
// the most overfitted model. Separate cases must not: new data will repeat them too, and holding
// out all of them would judge the model on a task that it never meets. So the share of the repeats
// that new data would also show is estimated, in three ways that each see one kind of evidence and
// that copying cannot feed. That share of the sets of equal rows is then let go.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <tuple>
#include <utility>
#include <vector>

#include "stillwood/core/monitor.hpp"
#include "stillwood/core/random.hpp"
#include "stillwood/core/table.hpp"
#include "stillwood/split/sample.hpp"

namespace stillwood::detail {

class Repeats {
 public:
  Repeats(const Table& x, const Sample& sample, Monitor& monitor)
      : x_(x), sample_(sample), monitor_(monitor) {
    for (const Row& row : sample.rows) {
      if (cases_.size() % 1024 == 0) monitor.poll();
      Case& added = cases_.emplace_back(Case{0, row.label, cases_.size()});
      x.for_each_in_row(row.index, [&](std::size_t f, double value) {
        added.features = derive(added.features + f, value_bits(value));
      });
      for (std::size_t s = 0; sample.responses != nullptr && s < sample.shape.width; ++s)
        added.outcome = derive(added.outcome, value_bits(sample.responses_of(row)[s]));
    }
    std::sort(cases_.begin(), cases_.end(), [](const Case& a, const Case& b) {
      return std::tie(a.features, a.outcome, a.position) <
             std::tie(b.features, b.outcome, b.position);
    });
    for (std::size_t begin = 0, end = 0; begin < cases_.size(); begin = end) {
      Set& set = sets_.emplace_back(Set{begin, 0, cases_[begin].position});
      for (; end < cases_.size() && cases_[end].features == cases_[begin].features; ++end)
        set.first = std::min(set.first, cases_[end].position);
      set.size = end - begin;
      if (set.size > 1) n_repeated_ += real(set.size);
    }
    // An order that no feature's units can change.
    std::sort(sets_.begin(), sets_.end(),
              [](const Set& a, const Set& b) { return a.first < b.first; });
  }

  /// The share of the repeated rows that are separate cases.
  double natural_share() const {
    if (n_repeated_ == 0) return 0;
    const double seen = std::max(by_outcomes(), by_counts());
    return seen >= 1 ? 1 : std::clamp(by_crowding(), seen, 1.0);
  }

  /// For each row of the sample, a number that it shares only with its copies.
  std::vector<std::uint64_t> identities(std::uint64_t key) const {
    const double share = natural_share();
    std::vector<std::uint64_t> found(cases_.size());
    for (const Set& set : sets_) {
      const bool separate = Random(derive(key, set.first)).uniform() < share;
      for (std::size_t i = set.begin; i < set.begin + set.size; ++i)
        found[cases_[i].position] = separate ? cases_[i].position : set.first;
    }
    return found;
  }

 private:
  struct Case {
    std::uint64_t features;  // Hashes.
    std::uint64_t outcome;
    std::size_t position;
  };

  /// Cases with equal features.
  struct Set {
    std::size_t begin;
    std::size_t size;
    std::size_t first;  // The least position.
  };

  /// A value of a column that is not 0, and its set.
  using Value = std::pair<double, std::size_t>;

  /// The logarithm of each set's chance: that of a row of zeros, and how the set's differs.
  struct Chances {
    double shared;
    std::vector<double> own;
  };

  static double real(std::size_t count) { return static_cast<double>(count); }

  /// The chance that two of some cases differ in their outcome. They are in order of outcome.
  static double discord(const Case* cases, std::size_t size) {
    double agreeing = 0;
    for (std::size_t i = 1, run = 0; i < size; ++i)
      agreeing += real(run = cases[i].outcome == cases[i - 1].outcome ? run + 1 : 0);
    return 1 - agreeing / (real(size) * real(size - 1) / 2);
  }

  /// Copies agree in their outcome. Separate cases differ, at most as often as any two rows do.
  double by_outcomes() const {
    double within = 0;
    for (const Set& set : sets_) {
      if (set.size > 1) within += real(set.size) * discord(&cases_[set.begin], set.size);
    }
    if (within == 0) return 0;
    std::vector<Case> all = cases_;
    std::sort(all.begin(), all.end(), [](auto& a, auto& b) { return a.outcome < b.outcome; });
    return within / n_repeated_ / discord(all.data(), all.size());
  }

  /// Good and Turing's estimate: new rows are as rare as the rows that were seen just once. A
  /// bootstrap sample leaves 1 / (e - 1) of its distinct rows single, so only a lower share is
  /// evidence, and a factor that all counts have in common is none.
  double by_counts() const {
    std::size_t factor = 0;
    for (const Set& set : sets_) factor = std::gcd(factor, set.size);
    double n_single = 0;
    for (const Set& set : sets_) n_single += set.size == factor ? 1 : 0;
    constexpr double of_bootstrap = 0.582;
    return std::max(0.0, 1 - n_single / real(sets_.size()) / of_bootstrap);
  }

  /// How many rows would meet their like if the columns were independent, over how many do. Each
  /// distinct row counts once, so that copies do not make a value look common.
  double by_crowding() const {
    constexpr std::size_t no_set = SIZE_MAX;
    std::vector<std::size_t> set_of(x_.rows(), no_set);
    for (std::size_t s = 0; s < sets_.size(); ++s) set_of[sample_.rows[sets_[s].first].index] = s;
    Chances chances{0, std::vector<double>(sets_.size())};
    std::vector<Value> values;
    const double log_rows = log(real(cases_.size()));
    for (std::size_t f = 0, unchecked = 0; f < x_.columns(); ++f) {
      values.clear();
      x_.for_each_in_column(f, [&](std::size_t row, double value) {
        if (set_of[row] != no_set)
          values.emplace_back(std::isnan(value) ? infinity : value, set_of[row]);
      });
      unchecked += values.size();
      monitor_.poll_after(1 + values.size());
      add_column(values, chances);
      if (unchecked < sets_.size()) continue;
      unchecked = 0;
      const double most = *std::max_element(chances.own.begin(), chances.own.end());
      if (chances.shared + most + log_rows < log(1e-3)) return 0;
    }
    double expected = 0;
    for (std::size_t s = 0; s < sets_.size(); ++s)
      expected += real(sets_[s].size) * (1 - exp(-exp(chances.shared + chances.own[s] + log_rows)));
    return expected / n_repeated_;
  }

  /// The chance that a new row has a value is its share among the other distinct rows. For one
  /// that no other has, it is judged by how far the values fill a grid of their finest step.
  void add_column(std::vector<Value>& values, Chances& chances) const {
    const std::size_t n_zeros = sets_.size() - values.size();
    if (n_zeros > 0) values.emplace_back(0.0, 0);  // It stands for them all.
    std::sort(values.begin(), values.end());
    std::vector<double> steps;
    for (std::size_t i = 1; i < values.size() && values[i].first < infinity; ++i) {
      if (values[i].first > values[i - 1].first)
        steps.push_back(values[i].first / 2 - values[i - 1].first / 2);
    }
    std::sort(steps.begin(), steps.end());
    const double filled = steps.empty() || steps[0] == 0 ? 1 : steps[0] / steps[steps.size() / 2];
    const auto log_chance = [&](std::size_t count) {
      return log(std::max((real(count - 1) + filled) / real(sets_.size()), 1e-300));
    };
    const double of_zero = n_zeros > 0 ? log_chance(n_zeros) : 0;
    chances.shared += of_zero;
    for (std::size_t begin = 0, end = 0; begin < values.size(); begin = end) {
      while (end < values.size() && values[end].first == values[begin].first) ++end;
      if (values[begin].first == 0) continue;
      const double difference = log_chance(end - begin) - of_zero;
      for (std::size_t i = begin; i < end; ++i) chances.own[values[i].second] += difference;
    }
  }

  const Table& x_;
  const Sample& sample_;
  Monitor& monitor_;
  std::vector<Case> cases_;
  std::vector<Set> sets_;
  double n_repeated_ = 0;
};

}  // namespace stillwood::detail
