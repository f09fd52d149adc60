// Centres and scales that a few wild values cannot spoil. The soft forest measures both its oblique
// tests and its noise by them.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <vector>

#include "stillwood/core/monitor.hpp"
#include "stillwood/core/table.hpp"
#include "stillwood/model/schema.hpp"
#include "stillwood/split/sample.hpp"
#include "stillwood/split/score_deviation.hpp"

namespace stillwood::detail {

/// Measures each numeric feature again, with its values clipped to the range from its 1st to its
/// 99th percentile, widened by its own width on each side. A feature that this would flatten, such
/// as a rare flag, stays as it is.
inline void make_scales_robust(const Table& x, const Sample& sample, Schema& schema,
                               Monitor& monitor) {
  const std::size_t step = 1 + sample.rows.size() / 8192;
  std::vector<double> values;
  for (std::size_t f = 0; f < x.columns(); ++f) {
    monitor.poll();
    Feature& feature = schema.features[f];
    values.clear();
    for (std::size_t i = 0; feature.scale > 0 && i < sample.rows.size(); i += step) {
      if (const double value = x(sample.rows[i].index, f); !std::isnan(value))
        values.push_back(value);
    }
    if (values.size() < 8) continue;
    const auto order_statistic = [&](std::size_t rank) {
      std::nth_element(values.begin(), values.begin() + static_cast<std::ptrdiff_t>(rank),
                       values.end());
      return values[rank];
    };
    const std::size_t n_outer = 1 + values.size() / 100;
    const double low = order_statistic(n_outer);
    const double width = order_statistic(values.size() - 1 - n_outer) - low;
    if (!(width > 0 && std::abs(low) + 2 * width < largest)) continue;
    Moments moments;
    for (std::size_t i = 0; i < sample.rows.size(); i += step) {
      const double z = (x(sample.rows[i].index, f) - low) / width;
      if (!std::isnan(z)) moments.add(sample.weight_of(sample.rows[i]), std::clamp(z, -1.0, 2.0));
    }
    const double scale = std::sqrt(moments.variance()) * width;
    if (scale == 0) continue;
    feature.centre = low + moments.mean() * width;
    feature.scale = scale;
  }
}

}  // namespace stillwood::detail
