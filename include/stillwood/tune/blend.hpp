// The weights with which several recipes are blended, from what they predict for held-out rows.
//
// Classes take the calibrator's slopes. Targets take the weights, summing to 1, with the least
// loss. Either way the weights are pulled toward being equal, and a recipe that earns little is
// dropped.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <string>
#include <utility>
#include <vector>

#include "stillwood/grow/booster.hpp"
#include "stillwood/tune/quantile_shift.hpp"
#include "stillwood/tune/softness_choice.hpp"

namespace stillwood::detail {

/// A recipe's members, and what it predicts for the cases.
struct Candidate {
  std::string recipe;
  std::vector<Member> members;
  Pilots::Predictions predictions;
  double shortfall = 0;  ///< See Pilots.
  bool is_forest = false;
};

class Blender {
 public:
  struct Blend {
    std::vector<double> weights;  ///< By candidate; 0 for one that is dropped.
    Calibration calibration;
    double loss = 0;  ///< The cases' mean, in the targets' units.
  };

  /// `places` has the row of each case.
  Blender(const HeldOut& held_out, const BoostingRows& rows, std::vector<std::uint32_t> places)
      : held_out_(held_out), rows_(rows), places_(std::move(places)) {}

  const std::vector<std::uint32_t>& places() const { return places_; }

  /// Predictions as boosting's scores: each for all cases in turn.
  std::vector<double> scores_of(const std::vector<double>& predictions) const {
    const std::size_t n = places_.size();
    const std::size_t width = held_out_.shape().width;
    const ScoreScale& scale = rows_.scale();
    std::vector<double> scores(n * rows_.base().size());
    for (std::size_t i = 0; i < n; ++i) {
      const double* const p = &predictions[i * width];
      if (rows_.loss().link() == Link::identity) {
        scores[i] = p[0] / scale.factor;
      } else if (width == 2) {
        scores[i] = bounded_log(p[1]) - bounded_log(p[0]);
      } else {
        for (std::size_t k = 0; k < width; ++k) scores[k * n + i] = bounded_log(p[k]) - scale.shift;
      }
    }
    return scores;
  }

  double loss_of(const Candidate& candidate) const { return fit({&candidate}).loss; }

  Blend blend(const std::vector<Candidate>& candidates) const {
    Some kept;
    for (const Candidate& candidate : candidates) kept.push_back(&candidate);
    for (;;) {
      Blend found = fit(kept);
      const auto least = std::min_element(found.weights.begin(), found.weights.end());
      if (*least >= least_weight) {
        std::vector<double> weights(candidates.size());
        for (std::size_t m = 0; m < kept.size(); ++m)
          weights[static_cast<std::size_t>(kept[m] - candidates.data())] = found.weights[m];
        found.weights = std::move(weights);
        return found;
      }
      kept.erase(kept.begin() + (least - found.weights.begin()));
    }
  }

 private:
  using Some = std::vector<const Candidate*>;
  static constexpr double least_weight = 0.08;
  static constexpr std::size_t whole = SIZE_MAX;

  static const std::vector<double>& predictions_of(const Candidate& candidate, std::size_t half) {
    const Pilots::Predictions& all = candidate.predictions;
    return half < all.halves.size() ? all.halves[half] : all.whole;
  }

  /// Pilots are noisier than their forest, which deserves more weight than they earn. So the
  /// parameters are carried on in the direction from half a pilot to a whole one.
  template <class FitTo>
  static std::vector<double> carried_on(const Some& some, const std::vector<double>& parameters,
                                        FitTo fit_to) {
    std::vector<double> carried = parameters;
    for (const Candidate* candidate : some) {
      for (std::size_t half = 0; half < candidate->predictions.halves.size(); ++half) {
        const std::vector<double> of_half = fit_to(half);
        for (std::size_t j = 0; j < carried.size(); ++j)
          carried[j] += candidate->shortfall * (parameters[j] - of_half[j]) / 2;
      }
    }
    for (std::size_t m = 0; m < some.size(); ++m) carried[m] = std::max(carried[m], 1e-6);
    return carried;
  }

  Blend fit(const Some& some) const {
    Blend found =
        held_out_.shape().task == Task::classification ? fit_classes(some) : fit_targets(some);
    found.weights.resize(some.size());
    rescale_to_one(found.weights);
    if (const auto level = rows_.loss().quantile()) {
      std::vector<double> blended(held_out_.cases().size());
      for (std::size_t m = 0; m < some.size(); ++m) {
        for (std::size_t i = 0; i < blended.size(); ++i)
          blended[i] += found.weights[m] * some[m]->predictions.whole[i];
      }
      found.calibration.intercepts = {quantile_shift(held_out_, blended, *level)};
    }
    return found;
  }

  Calibrator calibrator_for(const Some& some, std::size_t half) const {
    Calibrator calibrator(held_out_);
    for (const Candidate* candidate : some)
      calibrator.add_probabilities(predictions_of(*candidate, half),
                                   candidate->is_forest ? calibrator.usual_floor() : 1e-100);
    return calibrator;
  }

  Blend fit_classes(const Some& some) const {
    const Calibrator calibrator = calibrator_for(some, whole);
    const Calibrator::Parameters best = calibrator.fit().parameters;
    Blend found{carried_on(some, best,
                           [&](std::size_t half) {
                             return calibrator_for(some, half).fit(best).parameters;
                           }),
                {},
                calibrator.mean_loss(best)};
    found.calibration = calibrator.calibration(found.weights);
    found.calibration.floors = calibrator.floors(calibrator.usual_floor());
    return found;
  }

  Blend fit_targets(const Some& some) const {
    double loss = 0;
    const std::vector<double> best = best_weights(some, whole, loss);
    double unused = 0;
    return {
        carried_on(some, best, [&](std::size_t half) { return best_weights(some, half, unused); }),
        {},
        std::min(rows_.loss().reported(loss, rows_.scale().unit()), largest)};
  }

  /// Moves ever smaller amounts from one weight to another, which needs no derivative.
  std::vector<double> best_weights(const Some& some, std::size_t half, double& mean_loss) const {
    constexpr double pull = 20;  // As many cases' losses, for a squared distance of 1 from equal.
    std::vector<std::vector<double>> scores;
    for (const Candidate* candidate : some)
      scores.push_back(scores_of(predictions_of(*candidate, half)));
    double n_cases = 0;
    for (const Case& known : held_out_.cases()) n_cases += known.weight;
    double total_weight = 0;
    for (const std::uint32_t row : places_) total_weight += rows_.weight(row);
    const double even = 1 / static_cast<double>(some.size());
    const auto loss = [&](const std::vector<double>& weights) {
      return total_loss(rows_, places_,
                        [&](std::size_t i, std::size_t) {
                          double sum = 0;
                          for (std::size_t m = 0; m < weights.size(); ++m)
                            sum += weights[m] * scores[m][i];
                          return sum;
                        }) /
             total_weight;
    };
    const auto penalised = [&](const std::vector<double>& weights) {
      double distance = 0;
      for (const double weight : weights) distance += square(weight - even);
      return loss(weights) * (1 + pull * distance / n_cases);
    };
    std::vector<double> best(some.size(), even);
    double least = penalised(best);
    for (const double amount : {0.2, 0.2, 0.1, 0.1, 0.05, 0.05, 0.02, 0.02}) {
      for (std::size_t move = 0; move < best.size() * best.size(); ++move) {
        const std::size_t from = move / best.size();
        const std::size_t to = move % best.size();
        if (from == to || best[from] == 0) continue;
        std::vector<double> next = best;
        next[to] += std::min(amount, best[from]);
        next[from] -= std::min(amount, best[from]);
        const double tried = penalised(next);
        if (tried < least) best = std::move(next);
        least = std::min(least, tried);
      }
    }
    mean_loss = loss(best);
    return best;
  }

  const HeldOut& held_out_;
  const BoostingRows& rows_;
  std::vector<std::uint32_t> places_;
};

}  // namespace stillwood::detail
