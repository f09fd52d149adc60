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
      for (std::size_t f = 0; f < x.columns(); ++f)
        added.features = derive(added.features, value_bits(x(row.index, f)));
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
    std::vector<double> chances(sets_.size(), 1.0);
    std::vector<double> values(sets_.size());
    for (std::size_t f = 0; f < x_.columns(); ++f) {
      monitor_.poll();
      for (std::size_t s = 0; s < sets_.size(); ++s) {
        const double value = x_(sample_.rows[sets_[s].first].index, f);
        values[s] = std::isnan(value) ? infinity : value;
      }
      multiply_by_chances(values, chances);
      if (*std::max_element(chances.begin(), chances.end()) * real(cases_.size()) < 1e-3) return 0;
    }
    double expected = 0;
    for (std::size_t s = 0; s < sets_.size(); ++s)
      expected += real(sets_[s].size) * (1 - exp(-real(cases_.size()) * chances[s]));
    return expected / n_repeated_;
  }

  /// The chance that a new row has a value is its share among the other distinct rows. For one
  /// that no other has, it is judged by how far the values fill a grid of their finest step.
  static void multiply_by_chances(const std::vector<double>& values, std::vector<double>& chances) {
    std::vector<double> sorted = values;
    std::sort(sorted.begin(), sorted.end());
    std::vector<double> steps;
    for (std::size_t i = 1; i < sorted.size() && sorted[i] < infinity; ++i) {
      if (sorted[i] > sorted[i - 1]) steps.push_back(sorted[i] / 2 - sorted[i - 1] / 2);
    }
    std::sort(steps.begin(), steps.end());
    const double filled = steps.empty() || steps[0] == 0 ? 1 : steps[0] / steps[steps.size() / 2];
    for (std::size_t s = 0; s < values.size(); ++s) {
      const auto [low, high] = std::equal_range(sorted.begin(), sorted.end(), values[s]);
      chances[s] *= (static_cast<double>(high - low - 1) + filled) / real(values.size());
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
