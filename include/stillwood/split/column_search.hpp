// The candidates from a table's columns: draws the features, and hands each to its generator.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "stillwood/core/monitor.hpp"
#include "stillwood/core/random.hpp"
#include "stillwood/split/category_subsets.hpp"
#include "stillwood/split/chooser.hpp"
#include "stillwood/split/columns.hpp"
#include "stillwood/split/group_lanes.hpp"

namespace stillwood::detail {

/// `Cuts` is the generator for numeric columns, and any others that it `takes(profile)`. It has
/// `reader()`, `start(node, n_candidates)`, and `offer(node, draws, chooser)`.
template <class Cuts>
class ColumnSearch {
 public:
  /// `more` goes to the constructor of the cuts, after the other arguments.
  template <class... More>
  ColumnSearch(const Columns& columns, const SplitOptions& options, Monitor& monitor,
               const More&... more)
      : columns_(columns),
        max_features_(options.max_features),
        monitor_(monitor),
        features_(columns.table.columns()),
        cuts_(columns, options, monitor, more...),
        groups_(columns, options, Cuts::subset_choice),
        subsets_(cuts_.reader(), options, Cuts::subset_choice) {
    for (std::size_t f = 0; f < columns.profiles.size(); ++f) {
      const ColumnProfile& profile = columns.profiles[f];
      const Route route = profile.constant       ? nowhere
                          : groups_.takes(f)     ? to_groups
                          : cuts_.takes(profile) ? to_cuts
                                                 : to_subsets;
      routes_.push_back(route);
      needs_terms_ |= route == to_cuts ? cuts_.needs_terms(profile) : route != nowhere;
    }
  }

  const Columns& columns() const { return columns_; }
  bool needs_terms() const { return needs_terms_; }

  /// Offers `max_features` features in random order, and more if none of them varies in the node.
  void offer_drawn(const OpenNode& node, Random& random, Chooser& chooser) {
    cuts_.start(node, max_features_);
    features_.restart();
    // Two rows can be parted in one way only, so the first feature that varies would win, unless a
    // constraint forbade it.
    std::size_t n_wanted = node.size == 2 && node.mean_limits == nullptr ? 0 : max_features_;
    const std::size_t slice = node.size < large_node ? most_queued : n_lanes;
    while (n_wanted > 0 && !features_.exhausted()) {
      for (std::size_t room = slice; room > 0 && n_wanted > 0 && !features_.exhausted();) {
        const std::size_t size = std::min({room, n_wanted, features_.n_left()});
        queue_drawn(node, size, random);
        room -= size;
        n_wanted = n_wanted - size + offer_subsets(node, chooser);
      }
      offer_lanes(node, chooser);
      monitor_.poll_after(n_wanted > 0 ? node.size * slice : node.size / 16);
    }
    while (!chooser.varied() && !features_.exhausted()) {
      const Draw draw = next(random);
      if (draw.turn % 64 == 63) monitor_.poll_after(node.size * 64);
      if (route(node, draw) != nowhere && cuts_.reader().differs(node, draw.feature))
        offer_one(node, draw, chooser);
    }
  }

  /// Splits the node on one feature, if that can be done.
  bool split_on(const OpenNode& node, std::size_t feature, Chooser& chooser, Split& split) {
    chooser.start(node);
    cuts_.start(node, 1);
    offer_one(node, {static_cast<std::uint32_t>(feature), 0, Random(node.key).bits()}, chooser);
    return chooser.finish(node, split);
  }

 private:
  enum Route : std::uint8_t { nowhere, to_cuts, to_groups, to_subsets, n_routes };

  static constexpr std::size_t most_queued = 64;
  static constexpr std::size_t large_node = 1 << 16;  // From here on, each batch is a step to poll.

  struct Queue {
    Draw draws[most_queued];
    std::uint32_t size = 0;

    Span<const Draw> take() { return {draws, std::exchange(size, 0)}; }
  };

  Draw next(Random& random) {
    const auto turn = static_cast<std::uint32_t>(features_.n_drawn());
    const auto feature = static_cast<std::uint32_t>(features_.next(random));
    const bool drawn = Cuts::subset_choice == SubsetChoice::random && routes_[feature] != nowhere;
    return {feature, turn, drawn ? random.bits() : 0};
  }

  std::size_t route(const OpenNode& node, const Draw& draw) const {
    // A guarded feature has its place to give up, even if it is constant.
    const std::size_t to = routes_[draw.feature];
    return to * std::size_t(!node.constant.holds(draw.feature) | (to == to_subsets));
  }

  /// The kinds of column come in no order, so this has no branch. The queues' sizes are the bytes
  /// of one word meanwhile, or each draw would wait for the last one's store.
  void queue_drawn(const OpenNode& node, std::size_t n_draws, Random& random) {
    Random own = random;
    std::uint32_t sizes = 0;
    for (std::size_t to = 0; to < n_routes; ++to) sizes |= queues_[to].size << (8 * to);
    for (; n_draws > 0; --n_draws) {
      const Draw draw = next(own);
      const std::size_t to = route(node, draw);
      queues_[to].draws[(sizes >> (8 * to)) & 255] = draw;
      sizes += 1U << (8 * to);
    }
    for (std::size_t to = to_cuts; to < n_routes; ++to)
      queues_[to].size = (sizes >> (8 * to)) & 255;
    random = own;
  }

  void offer_one(const OpenNode& node, const Draw& draw, Chooser& chooser) {
    const std::size_t to = route(node, draw);
    if (to == nowhere) return;
    queues_[to].draws[queues_[to].size++] = draw;
    offer_subsets(node, chooser);
    offer_lanes(node, chooser);
  }

  /// Counts the features that give up their place: those with many categories that show nothing
  /// here, such as an identifier.
  std::size_t offer_subsets(const OpenNode& node, Chooser& chooser) {
    std::size_t n_excused = 0;
    for (const Draw& draw : queues_[to_subsets].take())
      n_excused +=
          !subsets_.offer(node, draw, chooser) && columns_.profiles[draw.feature].guarded();
    return n_excused;
  }

  void offer_lanes(const OpenNode& node, Chooser& chooser) {
    if (queues_[to_groups].size > 0)
      groups_.offer(node, queues_[to_groups].take(), chooser, subsets_);
    if (queues_[to_cuts].size > 0) cuts_.offer(node, queues_[to_cuts].take(), chooser);
  }

  const Columns& columns_;
  std::size_t max_features_;
  Monitor& monitor_;
  FeatureDraws features_;
  Cuts cuts_;
  GroupLanes groups_;
  CategorySubsets subsets_;
  std::vector<Route> routes_;  // By feature.
  bool needs_terms_ = false;
  Queue queues_[n_routes];
};

}  // namespace stillwood::detail
