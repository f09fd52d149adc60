// A model's account of usual series, and the held-out scores that calibrate it.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numeric>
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
  // Whatever the share, a dead or a missing channel must pass.
  return std::min(scores.back() * exp(spread * shortfall * reach), Regime::most_excess / 20.0);
}

struct NoveltySettings {
  std::size_t most_regimes = 16;
  std::size_t most_scores = 4096;
  /// The share of usual series that is to pass the limit. Without one, hardly any should.
  std::optional<double> contamination = std::nullopt;
};

/// Makes the regimes of some `rows`, and returns each one's score from those made without its fold.
inline std::vector<float> cross_validate(Novelty& novelty, const WatchedValues& table,
                                         const RowList& rows, Span<const std::size_t> folds,
                                         std::size_t most_regimes, std::uint64_t key,
                                         const Executor& executor) {
  std::vector<WatchedTest> lenient = novelty.tests;
  for (WatchedTest& test : lenient) test.has_gaps = true;
  std::vector<float> scores(rows.size());
  const std::size_t no_fold = *std::max_element(folds.begin(), folds.end()) + 1;
  executor.for_each(no_fold + 1, [&](std::size_t fold, std::size_t) {
    RowList others;
    for (const std::size_t row : rows) {
      if (folds[row] != fold) others.push_back(row);
    }
    if (fold != no_fold && others.size() == rows.size()) return;
    std::vector<Regime> regimes =
        RegimeTree(table).grow(others, most_regimes, subkey(key, fold), executor.monitor);
    NoveltyScorer scorer;
    scorer.expect_gaps(lenient);
    for (std::size_t i = 0; i < rows.size(); ++i) {
      if (folds[rows[i]] != fold) continue;
      executor.monitor.poll_after(table.width);
      scores[i] = static_cast<float>(scorer.score(regimes, table[rows[i]]));
    }
    if (fold == no_fold) novelty.regimes = std::move(regimes);
  });
  return scores;
}

/// The rows, less those whose scores are ten times what nine in ten keep under. One glitch, such as
/// a sample of -9999, would widen every reach and blind the model.
inline RowList without_glitches(const RowList& rows, const std::vector<float>& scores) {
  std::vector<float> sorted = scores;
  std::sort(sorted.begin(), sorted.end());
  const float most = 10 * std::max(sorted[sorted.size() - 1 - sorted.size() / 10], 0.5F);
  RowList kept;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (scores[i] <= most) kept.push_back(rows[i]);
  }
  return kept;
}

/// `folds` has that of each of the table's series. A gap in the table counts for nothing. There is
/// no account of series that cannot be parted.
inline std::optional<Novelty> learn_novelty(std::vector<WatchedTest> tests,
                                            const WatchedValues& table,
                                            Span<const std::size_t> folds,
                                            const NoveltySettings& settings, std::uint64_t key,
                                            const Executor& executor) {
  const auto can_part = [&](const RowList& rows) {
    return std::any_of(rows.begin(), rows.end(),
                       [&](std::size_t row) { return folds[row] != folds[rows[0]]; });
  };
  RowList rows(folds.size());
  std::iota(rows.begin(), rows.end(), std::size_t{0});
  if (tests.empty() || !can_part(rows)) return std::nullopt;
  Novelty novelty{std::move(tests), {}, {}, 0};
  std::vector<float> scores;
  for (int pass = 0; pass < 3; ++pass) {  // A large glitch hides lesser ones.
    scores = cross_validate(novelty, table, rows, folds, settings.most_regimes, key, executor);
    RowList kept = without_glitches(rows, scores);
    if (kept.size() == rows.size() || !can_part(kept)) break;
    rows = std::move(kept);
  }

  const std::size_t n_rows = scores.size();
  std::sort(scores.begin(), scores.end());
  const double high = scores[n_rows - 1 - n_rows / 50];
  novelty.limit =
      settings.contamination ? score_passed_by(*settings.contamination, scores) : 2 * high;
  const std::size_t n_kept = std::min(n_rows, settings.most_scores);
  for (std::size_t i = 1; i <= n_kept; ++i)
    novelty.held_out.push_back(scores[i * n_rows / n_kept - 1]);
  return novelty;
}

}  // namespace stillwood::detail
