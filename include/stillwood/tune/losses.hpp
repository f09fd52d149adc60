// How well predictions fit known cases. Predictions are row-major, one row per case.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <utility>
#include <vector>

#include "stillwood/core/math.hpp"

namespace stillwood::detail {

struct KnownCase {
  double weight;
  std::size_t label;
  const double* responses;
};

/// In a unit that depends on the cases alone.
inline double squared_error(const std::vector<double>& predictions,
                            const std::vector<KnownCase>& cases) {
  const std::size_t width = predictions.size() / cases.size();
  double magnitude = 0;
  for (const KnownCase& known : cases) {
    for (std::size_t s = 0; s < width; ++s)
      magnitude = std::max(magnitude, std::abs(known.responses[s]));
  }
  const PowerOfTwo unit = PowerOfTwo::normalising(magnitude);
  double sum = 0;
  for (std::size_t i = 0; i < cases.size(); ++i) {
    for (std::size_t s = 0; s < width; ++s) {
      sum += cases[i].weight *
             square(std::clamp(unit(predictions[i * width + s] - cases[i].responses[s]), -1e100,
                               1e100));
    }
  }
  return sum;
}

/// The Brier score of probabilities, as a function of the exponent that calibrates them.
class BrierScore {
 public:
  BrierScore(const std::vector<double>& probabilities, const std::vector<KnownCase>& cases)
      : cases_(cases) {
    const std::size_t width = probabilities.size() / cases.size();
    for (std::size_t i = 0; i < cases.size(); ++i) {
      const double* const p = &probabilities[i * width];
      const double top = *std::max_element(p, p + width);
      for (std::size_t k = 0; k < width; ++k) {
        if (p[k] > 0)
          terms_.push_back({p[k] == top ? 0 : log(p[k] / top), k == cases[i].label ? 1.0 : 0.0});
      }
      ends_.push_back(terms_.size());
    }
  }

  double operator()(double exponent) const {
    double total = 0;
    for (std::size_t i = 0, t = 0; i < cases_.size(); ++i) {
      double sum = 0;
      double squares = 0;
      double right = 0;
      for (; t < ends_[i]; ++t) {
        // (1 + x / 1024)^1024 is near enough to e^x for a search, and much cheaper.
        double p = std::max(0.9, 1 + exponent * terms_[t].logarithm / 1024);
        for (int doubling = 0; doubling < 10; ++doubling) p *= p;
        sum += p;
        squares += p * p;
        right += p * terms_[t].is_label;
      }
      total += cases_[i].weight * (1 - (2 * right - squares / sum) / sum);
    }
    return total;
  }

  struct Fit {
    double loss;
    double exponent;
  };

  /// A golden-section search over the exponent's logarithm.
  Fit best() const {
    // A pull toward 1 worth a fraction of one case: cases that are all predicted right would
    // otherwise ask for certainty.
    double pull = 0;
    for (const KnownCase& known : cases_)
      pull += 0.1 * known.weight / static_cast<double>(cases_.size());
    const auto at = [&](double x) { return Fit{(*this)(exp(x)) + pull * x * x, exp(x)}; };
    double low = -1;
    double high = 3.5;
    double x = low + 0.381966 * (high - low);
    Fit best = at(x);
    for (int step = 0; step < 8; ++step) {
      const double other = low + high - x;
      const Fit tried = at(other);
      const double loser = tried.loss < best.loss ? std::exchange(x, other) : other;
      (loser < x ? low : high) = loser;
      if (tried.loss < best.loss) best = tried;
    }
    return best;
  }

 private:
  struct Term {
    double logarithm;  // Of the probability over the case's highest.
    double is_label;
  };

  const std::vector<KnownCase>& cases_;
  std::vector<Term> terms_;
  std::vector<std::size_t> ends_;
};

}  // namespace stillwood::detail
