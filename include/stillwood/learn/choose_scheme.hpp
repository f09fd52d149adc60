// How a fit holds rows out: as it was told to, or else as its table calls for.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "stillwood/learn/clock.hpp"
#include "stillwood/learn/fit_input.hpp"
#include "stillwood/learn/runs.hpp"

namespace stillwood::detail {

class SchemeChooser {
 public:
  /// `identities` are as Copies gives them.
  SchemeChooser(const FitInput& input, const ProbedTable& table,
                const std::vector<std::uint64_t>& identities)
      : input_(input), table_(table) {
    std::vector<Row> by_index(table.x.rows(), Row{0, 0, 0});
    for (std::size_t i = 0; i < identities.size(); ++i) {
      if (identities[i] == i) by_index[table.sample.rows[i].index] = table.sample.rows[i];
    }
    for (const Row& row : by_index) {
      if (row.count > 0) rows_.push_back(row);
    }
  }

  /// `rivals` are as groups_of_rivals gives them.
  Scheme choose(std::vector<std::int64_t> rivals) const {
    const Dataset& data = input_.data();
    const Cv cv = input_.options.cv;
    Scheme scheme;
    if (input_.extras.validation != nullptr) {
      scheme = {"validation set", "A validation set was given."};
    } else if (!data.splits.empty()) {
      scheme = {"splitter", concat("cv gave ", data.splits.size(), " splits.")};
    } else if (!data.groups.empty()) {
      scheme = {"groups", "The groups were given."};
    } else if (input_.time_column) {
      scheme = by_time(*input_.time_column, true, "The clock was given.");
    } else if (cv == Cv::runs) {
      scheme = RunFinder(table_, rows_).runs("cv asked for runs.");
    } else {
      scheme = cv == Cv::shuffled ? Scheme{"shuffled", "cv asked for shuffled folds."} : detect();
      // The rows of one week, from all the stores, also look like rivals. So those come last.
      if (scheme.groups.empty() && !rivals.empty()) {
        scheme.kind = "groups";
        scheme.reason = "Rows that share an identifier are rivals for one outcome.";
      }
    }
    if (scheme.groups.empty()) scheme.groups = std::move(rivals);
    if (!data.groups.empty()) scheme.groups.assign(data.groups.begin(), data.groups.end());
    if (input_.time_column) scheme.frontier = input_.time_column;
    scheme.has_clock |= input_.time_column.has_value();
    return scheme;
  }

 private:
  /// With fewer rows, not even a plain trend can be told from chance; nor a group with under 60.
  static constexpr std::size_t least_rows = 24;
  static constexpr std::size_t least_rows_in_runs = 60;

  Scheme detect() const {
    Scheme scheme{"shuffled", "There are too few rows to tell more."};
    if (rows_.size() < least_rows) return scheme;
    if (table_.sample.cases != nullptr) return {"shuffled", "The weights count separate cases."};
    const std::optional<Clock> clock =
        input_.options.time_column.is_auto() ? find_clock(table_, rows_) : std::nullopt;
    // Where the dates run on through the whole table, its runs are periods.
    const bool one_log = clock && clock->errors && clock->in_order && !clock->starts_again;
    if (!one_log && rows_.size() >= least_rows_in_runs) scheme = RunFinder(table_, rows_).find();
    if (!clock) return scheme;
    const std::string name = table_.schema.name_of(clock->feature);
    if (clock->errors && !scheme.by_runs) {
      return by_time(
          clock->feature, clock->in_order,
          concat(
              "Rows that are close in ", name, " share ", percent_text(clock->errors->correlation),
              " of their held-out errors.",
              clock->in_order ? "" : " They are not in its order, so the folds are no periods."));
    }
    if (scheme.frontier) return scheme;
    scheme.reason += concat(" Intervals and sets widen for a later ", name, ".");
    scheme.frontier = clock->feature;
    scheme.has_clock = true;
    return scheme;
  }

  Scheme by_time(std::size_t clock, bool by_periods, std::string reason) const {
    Scheme scheme{"time", std::move(reason)};
    scheme.frontier = clock;
    scheme.has_clock = true;
    scheme.by_periods = by_periods;
    if (!by_periods) return scheme;
    scheme.groups = periods_of(table_.x, clock, table_.sample.rows);
    const auto differs = [&](const Row& row) {
      return scheme.groups[row.index] != scheme.groups[rows_[0].index];
    };
    require(!table_.profiles[clock].constant && std::any_of(rows_.begin(), rows_.end(), differs),
            "time_column '", table_.schema.name_of(clock),
            "' has one value in nearly all rows, so it cannot be cut into periods");
    return scheme;
  }

  const FitInput& input_;
  const ProbedTable& table_;
  std::vector<Row> rows_;  // In the table's order, without copies.
};

}  // namespace stillwood::detail
