// The options that say how a table's rows depend on each other, and which columns are text.
#pragma once

#include <cstddef>
#include <cstdint>
#include <iomanip>
#include <optional>
#include <sstream>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "stillwood/core/unfused_begin.inc"

#include "stillwood/options/descriptor.hpp"

namespace stillwood {

/// How rows are dealt into folds. See docs/validation.md.
enum class Cv : std::uint8_t { automatic, shuffled, runs, time };

/// A column of the table, by its index or by its name.
struct ColumnName {
  ColumnName() = default;
  template <class Integer, class = std::enable_if_t<std::is_integral_v<Integer>>>
  ColumnName(Integer place) : index(static_cast<std::size_t>(place)) {}
  ColumnName(std::string text) : name(std::move(text)) {}
  ColumnName(const char* text) : name(text) {}

  std::optional<std::size_t> index;
  std::string name;
};

struct ValidationOptions {
  Cv cv = Cv::automatic;
  Tunable<std::optional<ColumnName>> time_column;
  std::optional<ColumnName> group_column;
  Tunable<std::vector<ColumnName>> text_features;
};

namespace detail {

template <>
inline Names names_of<Cv>() {
  return {"auto", "shuffled", "runs", "time"};
}

/// 3, or "date" with a backslash before a name's " and \. Any other text is a name as it stands.
template <>
struct OptionText<ColumnName> {
  static std::string write(const ColumnName& column) {
    return column.index ? concat(*column.index) : quoted_text(column.name);
  }
  static bool read(std::string_view text, ColumnName& column) {
    column = std::string(text);
    column.index = parse_number<std::size_t>(text);
    if (text.substr(0, 1) != "\"")
      return !text.empty() && (column.index || !parse_number<double>(text));
    std::istringstream in{std::string(text)};
    return in >> std::quoted(column.name) && in.peek() == std::istringstream::traits_type::eof();
  }
};

/// "none", or a list such as ["title", 3].
template <>
struct OptionText<std::vector<ColumnName>> {
  static std::string write(const std::vector<ColumnName>& columns) {
    std::string text;
    for (const ColumnName& column : columns)
      text += (text.empty() ? "[" : ", ") + option_text(column);
    return columns.empty() ? "none" : text + "]";
  }
  static bool read(std::string_view text, std::vector<ColumnName>& columns) {
    columns.clear();
    if (text == "none" || text == "[]") return true;
    if (text.substr(0, 1) != "[") return read_option(text, columns.emplace_back());
    std::istringstream in{std::string(text.substr(1))};
    char mark = 0;
    return read_items(in, columns) && !(in >> mark);
  }
  /// What follows a list's [, and its ].
  static bool read_items(std::istringstream& in, std::vector<ColumnName>& columns) {
    char mark = ',';
    while (mark == ',') {
      ColumnName& column = columns.emplace_back();
      const auto next = (in >> std::ws).peek();
      next == '"' ? in >> std::quoted(column.name) : in >> column.index.emplace();
      if (next == '-' || !(in >> mark)) return false;
    }
    return mark == ']';
  }
};

template <>
inline const std::vector<Descriptor<ValidationOptions>>& descriptors() {
  using Group = ValidationOptions;
  using namespace learners;
  static const std::vector<Descriptor<Group>> table = {
      choice<&Group::cv>("cv", of_tables | pooled | detector),
      option<&Group::time_column>("time_column", of_tables,
                                  [](const Group&, const Purpose&) {
                                    return Range{true, "auto, none, or a column's name or index"};
                                  }),
      option<&Group::group_column>("group_column", of_tables,
                                   [](const Group&, const Purpose&) {
                                     return Range{true, "none, or a column's name or index"};
                                   }),
      option<&Group::text_features>(
          "text_features", of_text,
          [](const Group&, const Purpose&) {
            return Range{true, R"(auto, none, or a list of names and indices: ["title", 3])"};
          }),
  };
  return table;
}

}  // namespace detail

}  // namespace stillwood

#include "stillwood/core/unfused_end.inc"
