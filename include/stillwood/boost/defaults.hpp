// The defaults of boosting that are no option, each with its reason.
#pragma once

#include <cstddef>

namespace stillwood::detail::boosting_defaults {

/// Up to this size, a fit is quick at any rate. Steps and trees grow with the fourth root of more.
inline constexpr double small_table_rows = 5000;
/// In thousandths. A slower rate gains nothing that validation rows can show.
inline constexpr double early_stopping_rate = 40;
/// For a given number of rounds, the rate that other libraries have.
inline constexpr double fixed_rounds_rate = 0.1;
/// Steps of more than this many times those of a small table lose accuracy.
inline constexpr double most_pace = 4;

/// With so many classes, one tree a round with vector leaves is several times as fast, and usually
/// as accurate. It can lose where classes each have fine structure of their own: forced on a large
/// table of seven classes, it gave a log loss of 0.335 against 0.306.
inline constexpr std::size_t least_vector_classes = 8;
/// In thousandths, for such trees. Their steps are bounded, and so may be longer.
inline constexpr double vector_rate = 170;
inline constexpr double most_vector_pace = 2;
/// With those steps, a patience's worth of rounds that gain less than this share is the end.
inline constexpr double vector_tolerance = 5e-3;

/// A leaf has five rows beyond its quantile, which for a median or a mean is ten in all. The excess
/// keeps rounding from losing one.
inline constexpr double rows_beyond_quantile = 5.001;
/// Leaves are smaller where that would leave room for fewer than this, or where a class would fill
/// fewer than `leaves_per_class`: it could then have no leaf to itself.
inline constexpr std::size_t least_possible_leaves = 40;
inline constexpr std::size_t leaves_per_class = 4;

/// A tree that explains this share of its gradients' squares has little noise to average. The next
/// one may then have leaves of any size, and looks at all columns.
inline constexpr double plain_share = 0.8;

/// An outcome with a larger share of the rows fills several bins wherever it gathers.
inline constexpr double rare_share = 0.02;

/// With fewer rows each, threads would spend a tree's steps waiting for each other.
inline constexpr std::size_t rows_per_thread = 4096;

/// A fold of more rows than this judges no better, so a large table has more folds, and uses one.
inline constexpr std::size_t rows_per_fold = 20000;
inline constexpr std::size_t least_folds = 5;
inline constexpr std::size_t most_folds = 20;
/// The validation loss is flat near its least, so this many rows place the round well enough.
inline constexpr std::size_t stopping_rows = 1000;
/// Rounds without a gain: twice the time in which a step is taken in full, at the usual rate.
inline constexpr std::size_t patience = 50;
/// The NDCG moves in steps, and may fall by chance for a long while.
inline constexpr std::size_t ranking_patience = 100;
/// It bounds the model's size where the targets have no noise.
inline constexpr std::size_t most_rounds = 5000;
/// All the rows bear more rounds than four fifths of them do: one more for each so many.
inline constexpr std::size_t rounds_per_extra_round = 8;

/// The rate times the rounds, after which little is left to learn from most tables. Where the time
/// allows fewer rounds, the rate rises to keep this, but not so far that steps overshoot.
inline constexpr double least_total_rate = 15;
inline constexpr double most_hurried_rate = 0.4;
/// What a booster takes to stop by itself, on a usual table.
inline constexpr double usual_rounds = 500;
/// These are grown however late it is, as fewer would leave most of the signal unlearned.
inline constexpr std::size_t least_rounds = 10;

}  // namespace stillwood::detail::boosting_defaults
