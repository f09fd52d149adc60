// A model's account of usual series in the model file. See docs/series-file-format.md.
#pragma once

#include <cstddef>

#include "stillwood/core/limits.hpp"
#include "stillwood/model/format/bytes.hpp"
#include "stillwood/model/novelty.hpp"

namespace stillwood::detail {

inline void write_novelty(ByteWriter& out, const Novelty& novelty) {
  out.count(novelty.tests.size());
  for (const WatchedTest& test : novelty.tests) {
    out.count(test.feature);
    out.real(test.centre);
    out.real(test.unit);
    out.count(test.has_gaps ? 1 : 0);
    out.count(test.never_zero ? 1 : 0);
  }
  out.count(novelty.regimes.size());
  for (const Regime& regime : novelty.regimes) {
    for (const auto* list : {&regime.usual, &regime.per_below, &regime.per_above})
      out.singles(*list);
  }
  out.singles(novelty.held_out);
  out.real(novelty.limit);
}

inline Novelty read_novelty(ByteReader& in) {
  Novelty novelty;
  novelty.tests.resize(in.length(19));
  for (WatchedTest& test : novelty.tests)
    test = {in.count(limits::features), in.real(), in.real(), in.count(1) == 1, in.count(1) == 1};
  novelty.regimes.resize(in.length(15));
  for (Regime& regime : novelty.regimes) regime = {in.singles(), in.singles(), in.singles()};
  novelty.held_out = in.singles();
  novelty.limit = in.real();
  return novelty;
}

}  // namespace stillwood::detail
