// Loops whose stores go to places that depend on the data.
//
// Where speculative store bypass is off, as on many cloud hosts, no load may start until the
// address of every earlier store is known. A loop of "load, decide, store" then runs at the latency
// of its decision. Deciding a batch of items first, and storing them after, pays that once a batch.
#pragma once

#include <cstddef>
#include <cstdint>

namespace stillwood::detail {

/// Calls `commit(i, decide(i))` for each i in order, with up to `Batch` decisions made ahead. So no
/// decision may depend on the commits of the `Batch - 1` items before it.
template <std::size_t Batch = 4, class Decide, class Commit>
[[gnu::always_inline]] inline void in_batches(std::size_t size, Decide decide, Commit commit) {
  std::size_t i = 0;
  for (; i + Batch <= size; i += Batch) {
    decltype(decide(i)) decisions[Batch];
#pragma GCC unroll 8
    for (std::size_t k = 0; k < Batch; ++k) decisions[k] = decide(i + k);
#pragma GCC unroll 8
    for (std::size_t k = 0; k < Batch; ++k) commit(i + k, decisions[k]);
  }
  for (; i < size; ++i) commit(i, decide(i));
}

/// Lists the places at which `codes` holds `code`, and counts them. `out` has room for `size`.
inline std::size_t places_of(std::uint8_t code, const std::uint8_t* codes, std::size_t size,
                             std::uint32_t* out) {
  std::size_t count = 0;
  in_batches<8>(
      size, [&](std::size_t i) -> std::size_t { return codes[i] == code; },
      [&](std::size_t i, std::size_t found) {
        out[count] = static_cast<std::uint32_t>(i);
        count += found;
      });
  return count;
}

}  // namespace stillwood::detail
