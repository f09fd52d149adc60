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

namespace stillwood::detail {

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
  if (start == 0 || n_top == 0) return scores.back();
  double spread = 0;
  double shortfall = 0;  // The highest score is passed most often where the spread is too small.
  for (std::size_t i = 1; i <= n_top; ++i) {
    spread += log(scores[size - i] / start);
    shortfall += (1 + 1 / real(i)) / real(n_top);
  }
  // The tail's index is itself uncertain, which widens it as it does Student's t.
  const double reach = pow(1 / (real(size + 1) * share), 1 / real(n_top)) - 1;
  return std::min(scores.back() * exp(spread * shortfall * reach), 1e30);
}

struct NoveltySettings {
  std::size_t most_regimes = 16;
  std::size_t most_scores = 4096;
  /// The share of usual series that is to pass the limit. Without one, hardly any should.
  std::optional<double> contamination = std::nullopt;
};

/// `folds` has that of each of the table's series. A gap in the table counts for nothing. There is
/// no account of series that cannot be parted.
inline std::optional<Novelty> learn_novelty(std::vector<WatchedTest> tests,
                                            const WatchedValues& table,
                                            Span<const std::size_t> folds,
                                            const NoveltySettings& settings, std::uint64_t key,
                                            const Executor& executor) {
  const auto [least_fold, last_fold] = std::minmax_element(folds.begin(), folds.end());
  if (tests.empty() || *least_fold == *last_fold) return std::nullopt;
  const std::size_t n_rows = folds.size();
  std::vector<WatchedTest> lenient = tests;
  for (WatchedTest& test : lenient) test.has_gaps = true;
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
    scorer.expect_gaps(lenient);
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
