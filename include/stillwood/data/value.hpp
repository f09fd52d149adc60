// One cell of a table, of any type.
#pragma once

#include <charconv>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include "stillwood/core/unfused_begin.inc"

#include "stillwood/core/folding.hpp"
#include "stillwood/core/math.hpp"
#include "stillwood/core/times.hpp"
#include "stillwood/data/zones.hpp"

namespace stillwood {
namespace detail {

/// From this magnitude on, a T no longer tells each whole number from its neighbours.
template <class T>
inline constexpr double exact_below = std::uint64_t{1} << std::numeric_limits<T>::digits;

inline bool is_blank(std::string_view text) {
  while (!text.empty()) {
    if (!is_white_space(take_character(text))) return false;
  }
  return true;
}

}  // namespace detail

/// One cell of a table or a record, of any type.
struct Value {
  enum class Type : std::uint8_t {
    missing,
    boolean,   ///< `number` is 0 or 1.
    integer,   ///< `whole`, exactly.
    float32,   ///< `number`.
    float64,   ///< `number`.
    decimal,   ///< Any other number: `text` has its digits.
    text,      ///< `text`, in UTF-8. Blank text is missing.
    time,      ///< `kind`, `whole` and `nanos`; `text` is a date's zone.
    period,    ///< A date that stands for a span, such as a month, which `text` names.
    object,    ///< Something that can only be a category, which `text` names.
    bytes,     ///< Likewise, named as in b'abc'.
    unusable,  ///< Such as a list, which `text` shows.
  };

  Type type = Type::missing;
  TimeKind kind = TimeKind::instant;
  std::int32_t nanos = 0;
  std::int64_t whole = 0;
  double number = detail::not_a_number;  ///< Of any number, the nearest double.
  std::string text;
  std::string_view type_name;  ///< What errors call the last three types. It is not copied.

  Value() = default;
  Value(std::nullopt_t) {}
  Value(std::string_view characters) : type(Type::text), text(characters) {}
  Value(const std::string& characters) : Value(std::string_view(characters)) {}
  Value(const char* characters)
      : Value(characters ? Value(std::string_view(characters)) : Value()) {}

  /// NaN is missing.
  template <class T, class = std::enable_if_t<std::is_arithmetic_v<T>>>
  Value(T value) : number(static_cast<double>(value)) {
    if constexpr (std::is_floating_point_v<T>) {
      if (!std::isnan(value)) type = std::is_same_v<T, float> ? Type::float32 : Type::float64;
    } else if constexpr (std::is_same_v<T, bool>) {
      type = Type::boolean;
    } else {
      whole = static_cast<std::int64_t>(value);  // NOLINT(bugprone-signed-char-misuse)
      type = std::is_unsigned_v<T> && whole < 0 ? Type::decimal : Type::integer;
      if (type == Type::decimal) text = detail::concat(static_cast<std::uint64_t>(whole));
    }
  }

  /// A date's zone is its offset, unless `zone` names it.
  Value(const TimeValue& time, std::string_view zone = {})
      : type(Type::time),
        kind(time.kind),
        nanos(static_cast<std::int32_t>(time.time.nanos)),
        whole(time.time.whole),
        text(zone.empty() && time.offset ? detail::zone_of_offset(*time.offset) : zone) {}

  static Value named(Type type, std::string name, std::string_view type_name = {}) {
    Value value;
    value.type = type;
    value.text = std::move(name);
    value.type_name = type_name;
    return value;
  }

  static Value decimal(std::string digits, double nearest) {
    Value value = named(Type::decimal, std::move(digits));
    value.number = nearest;
    return value;
  }

  bool is_missing() const {
    return type == Type::missing || (type == Type::text && detail::is_blank(text));
  }
  bool is_number() const { return type >= Type::boolean && type <= Type::decimal; }
  bool is_time() const { return type == Type::time || type == Type::period; }
  bool is_date() const { return is_time() && kind == TimeKind::instant; }
  std::string_view zone() const { return type == Type::time ? text : std::string_view(); }
  double seconds() const { return detail::Time{whole, nanos}.seconds(); }

  /// Whether it is a float so large that several whole numbers round to it.
  bool is_rounded() const {
    return std::isfinite(number) &&
           ((type == Type::float64 && std::abs(number) >= detail::exact_below<double>) ||
            (type == Type::float32 && std::abs(number) >= detail::exact_below<float>));
  }

  /// What a model calls it as a category. 3 and 3.0 are one, as a gap turns integers into floats.
  std::string name() const {
    if (type == Type::boolean) return number != 0 ? "True" : "False";
    if (type == Type::integer) return detail::concat(whole);
    if (type == Type::time) return time_text(kind, seconds());
    if (type != Type::float32 && type != Type::float64) return text;
    if (number == 0) return "0";
    char digits[320];  // The largest double has 309.
    char* const end = digits + sizeof digits;
    const auto format =
        std::abs(number) < 1e-4 ? std::chars_format::scientific : std::chars_format::fixed;
    return {digits, number == std::floor(number) ? std::to_chars(digits, end, number, format, 0).ptr
                                                 : std::to_chars(digits, end, number, format).ptr};
  }
};

namespace detail {

/// The number that text spells. "nan" is missing, and a whole number keeps all its digits.
inline std::optional<Value> numeral_of(std::string_view given) {
  const std::string_view text = Scanner(given).rest();
  if (const auto whole = parse_number<std::int64_t>(text)) return Value(*whole);
  if (const auto number = parse_number<double>(text)) {
    const bool is_whole = text.find_first_of(".eE") == std::string_view::npos;
    return is_whole ? Value::decimal(std::string(text), *number) : Value(*number);
  }
  const std::u32string word = folded(text.substr(0, 10));
  if (is_blank(text) || word == U"nan") return Value();
  const double infinity = std::numeric_limits<double>::infinity();
  if (word == U"inf" || word == U"infinity") return Value(infinity);
  if (word == U"-inf" || word == U"-infinity") return Value(-infinity);
  return std::nullopt;
}

/// For a message: in quotes, and cut off between two characters if it is long.
inline std::string in_quotes(std::string_view text) {
  std::string_view rest = text;
  for (int i = 0; i < 60 && !rest.empty(); ++i) take_character(rest);
  return concat("'", text.substr(0, text.size() - rest.size()), rest.empty() ? "'" : "...'");
}

/// What messages call each kind of time, and how text spells it.
struct TimeWords {
  const char* plural;
  const char* spelling;
};

inline TimeWords words_for(TimeKind kind) {
  if (kind == TimeKind::instant) return {"dates", "2024-01-31 or 2024-01-31T09:30:00Z"};
  if (kind == TimeKind::duration) return {"durations", "P1DT2H30M"};
  return {"times of day", "09:30:00"};
}

}  // namespace detail
}  // namespace stillwood

#include "stillwood/core/unfused_end.inc"
