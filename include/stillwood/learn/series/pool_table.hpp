// A pool of temporal tests on the training series, as a table that trees can grow on.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <memory>
#include <vector>

#include "stillwood/learn/series/training_series.hpp"
#include "stillwood/signal/test_pool.hpp"
#include "stillwood/split/columns.hpp"

namespace stillwood::detail {

/// Every test's value on every training series. It is stored by columns: a node reads a few of
/// thousands of them, each for all its rows.
class PoolTable {
 public:
  PoolTable(const TestPool& pool, const TrainingSeries& training, const Crew& crew) {
    constexpr std::size_t batch = 8;  // The series whose values share a cache line.
    const std::vector<Signal>& signals = training.signals();
    const std::size_t n_rows = signals.size();
    values_.reset(new double[n_rows * pool.size()]);  // Not filled, which could not be interrupted.
    std::vector<PoolEvaluator> evaluators(crew.threads);
    crew.for_each((n_rows + batch - 1) / batch, [&](std::size_t b, std::size_t worker) {
      for (std::size_t i = b * batch; i < std::min(n_rows, (b + 1) * batch); ++i) {
        if (signals[i].length() == 0) continue;
        evaluators[worker].evaluate(pool, signals[i], &values_[i], n_rows, crew.monitor);
        crew.monitor.advance();
      }
    });
    columns_.table =
        Table(values_.get(), n_rows, pool.size(), 1, static_cast<std::ptrdiff_t>(n_rows));
    columns_.profiles.resize(pool.size());
    for (std::size_t i = 0; i < n_rows; ++i) {
      if (signals[i].is_complete()) continue;
      crew.monitor.poll();
      for (std::size_t f = 0; f < pool.size(); ++f) {
        columns_.profiles[f].has_gaps |= std::isnan(columns_.table(i, f));
      }
    }
  }

  const Columns& columns() const { return columns_; }

 private:
  std::unique_ptr<double[]> values_;
  Columns columns_;
};

}  // namespace stillwood::detail
