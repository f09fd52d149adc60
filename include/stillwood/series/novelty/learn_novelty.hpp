// A model's account of usual series, and the held-out scores that calibrate it.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "stillwood/core/parallel.hpp"
#include "stillwood/series/novelty/regimes.hpp"
#include "stillwood/series/signal/test_pool.hpp"

namespace stillwood::detail {

/// Of some features in ascending order: every summary test, as a new tone or a click may show in
/// just one, and a sample of the other temporal tests, which are much alike.
inline std::vector<std::size_t> tests_to_watch(const TestPool& pool,
                                               const std::vector<std::size_t>& features) {
  constexpr std::size_t most_others = 256;
  std::vector<std::size_t> others;
  std::vector<std::size_t> summaries;
  for (const std::size_t feature : features) {
    const IntervalTest* const test = pool.interval_test(feature);
    if (feature < pool.first_case_test())
      (test == nullptr || test->is_quantile() ? others : summaries).push_back(feature);
  }
  std::vector<std::size_t> watched(std::min(others.size(), most_others));
  for (std::size_t i = 0; i < watched.size(); ++i)
    watched[i] = others[i * others.size() / watched.size()];
  watched.insert(watched.end(), summaries.begin(), summaries.end());
  return watched;
}

/// The score that a share of new usual series will pass, from ascending held-out scores. Beyond
/// what their number can tell, the highest ones are taken to have a Pareto tail.
inline double score_passed_by(double share, const std::vector<float>& scores) {
  const std::size_t size = scores.size();
  const double rank = std::max(real(size + 1) * (1 - share), 1.0);
  if (rank < real(size)) {
    const auto below = static_cast<std::size_t>(rank);
    return scores[below - 1] + (rank - real(below)) * (scores[below] - scores[below - 1]);
  }
  const std::size_t n_top = std::min(size - 1, static_cast<std::size_t>(std::sqrt(real(size))));
  const double start = scores[size - 1 - n_top];
  double index = 0;
  for (std::size_t i = size - n_top; start > 0 && i < size; ++i)
    index += log(scores[i] / start) / real(n_top);
  return std::min(scores.back() * pow(1 / (real(size + 1) * share), index), largest);
}

struct NoveltySettings {
  std::size_t most_regimes = 16;
  std::size_t most_scores = 4096;
  /// The share of usual series that is to pass the limit. Without one, hardly any should.
  std::optional<double> contamination = std::nullopt;
};

/// `column(feature)` points to the packed values of the series, whose folds are `folds`. There is
/// no account of series that cannot be parted.
template <class Column>
std::optional<Novelty> learn_novelty(std::vector<WatchedTest> tests, Column column,
                                     Span<const std::size_t> folds, const NoveltySettings& settings,
                                     std::uint64_t key, const Executor& executor) {
  const auto [least_fold, last_fold] = std::minmax_element(folds.begin(), folds.end());
  if (tests.empty() || *least_fold == *last_fold) return std::nullopt;
  const std::size_t n_rows = folds.size();
  WatchedValues table{tests.size(), std::vector<float>(n_rows * tests.size())};
  for (std::size_t i = 0; i < tests.size(); ++i, executor.monitor.poll_after(n_rows)) {
    const float* const values = column(tests[i].feature);
    for (std::size_t row = 0; row < n_rows; ++row)
      table.values[row * table.width + i] = values[row];
    tests[i].has_gaps = std::any_of(values, values + n_rows, [](float v) { return std::isnan(v); });
  }

  Novelty novelty{std::move(tests), {}, {}, 0};
  std::vector<float> scores(n_rows);
  const std::size_t no_fold = *last_fold + 1;
  executor.for_each(no_fold + 1, [&](std::size_t fold, std::size_t) {
    RowList sides[2];
    for (std::size_t row = 0; row < n_rows; ++row) sides[folds[row] == fold].push_back(row);
    if (fold != no_fold && sides[1].empty()) return;
    std::vector<Regime> regimes = RegimeTree(table).grow(sides[0], settings.most_regimes,
                                                         subkey(key, fold), executor.monitor);
    NoveltyScorer scorer;
    scorer.expect_gaps(novelty.tests);
    for (const std::size_t row : sides[1]) {
      executor.monitor.poll_after(table.width);
      scores[row] = static_cast<float>(scorer.score(regimes, table[row]));
    }
    if (fold == no_fold) novelty.regimes = std::move(regimes);
  });

  std::sort(scores.begin(), scores.end());
  // Not the very highest score, which may be a glitch among the training series.
  const double high = scores[n_rows - 1 - n_rows / 50];
  novelty.limit =
      settings.contamination ? score_passed_by(*settings.contamination, scores) : 2 * high;
  const std::size_t n_kept = std::min(n_rows, settings.most_scores);
  for (std::size_t i = 1; i <= n_kept; ++i)
    novelty.held_out.push_back(scores[i * n_rows / n_kept - 1]);
  return novelty;
}

}  // namespace stillwood::detail
