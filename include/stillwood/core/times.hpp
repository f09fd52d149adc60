// Dates, durations and times of day, which a table holds as seconds: from text, and back to text.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "stillwood/core/scanner.hpp"
#include "stillwood/core/text.hpp"

namespace stillwood {

enum class TimeKind : std::uint8_t {
  instant,      ///< Seconds since 1970-01-01 00:00 UTC.
  duration,     ///< Seconds.
  time_of_day,  ///< Seconds since midnight.
};

namespace detail {

inline constexpr std::int64_t seconds_per_day = 86400;
inline constexpr std::int64_t nanos_per_second = 1000000000;

inline std::int64_t floor_divide(std::int64_t a, std::int64_t b) {
  return a / b - (a % b < 0 ? 1 : 0);
}

/// A time as whole seconds, and the nanoseconds after them.
struct Time {
  std::int64_t whole = 0;
  std::int64_t nanos = 0;

  /// The fraction is a quotient of exact numbers, so a clock of any unit gives the same double.
  double seconds() const { return static_cast<double>(whole) + static_cast<double>(nanos) / 1e9; }
  Time negated() const {
    return nanos == 0 ? Time{-whole, 0} : Time{-whole - 1, nanos_per_second - nanos};
  }
};

/// The days from 1970-01-01 to the first of a month of the Gregorian calendar, from 1 to 13.
inline std::int64_t days_to(std::int64_t year, std::int64_t month) {
  // Years start in March here, so that a leap day comes last, and 5 months always have 153 days.
  const std::int64_t y = month <= 2 ? year - 1 : year;
  const std::int64_t since_march = month <= 2 ? month + 9 : month - 3;
  const std::int64_t leap_days = floor_divide(y, 4) - floor_divide(y, 100) + floor_divide(y, 400);
  return 365 * y + leap_days + (153 * since_march + 2) / 5 - 719468;
}

inline std::int64_t scan_nanos(Scanner& in) {
  if (!in.take(".") && !in.take(",")) return 0;
  const std::string_view digits = in.digits();
  in.expect(!digits.empty());
  std::int64_t nanos = 0;
  for (std::size_t i = 0; i < 9; ++i)
    nanos = 10 * nanos + (i < digits.size() ? digits[i] - '0' : 0);
  return nanos;
}

/// "9:30" or "09:30:15.25".
inline Time scan_clock(Scanner& in) {
  const std::int64_t hours = in.number(1, 2);
  in.expect(in.take(":"));
  const std::int64_t minutes = in.number(2, 2);
  const Time rest = in.take(":") ? Time{in.number(2, 2), scan_nanos(in)} : Time{};
  in.expect(hours < 24 && minutes < 60 && rest.whole <= 60);
  return {3600 * hours + 60 * minutes + rest.whole, rest.nanos};
}

/// The seconds by which a zone is ahead of UTC: nothing, "Z", "UTC", "+01", "+0100" or "+01:00".
inline std::int64_t scan_zone(Scanner& in) {
  in.take(" ");
  if (in.rest().empty() || in.take("Z") || in.take("UTC")) return 0;
  const bool behind = in.take("-");
  in.expect(behind || in.take("+"));
  const std::int64_t hours = in.number(2, 2);
  const std::int64_t minutes = in.take(":") || !in.rest().empty() ? in.number(2, 2) : 0;
  in.expect(hours < 24 && minutes < 60);
  return (behind ? -60 : 60) * (60 * hours + minutes);
}

inline Time scan_instant(Scanner& in) {
  const std::int64_t year = in.number(4, 4);
  in.expect(in.take("-"));
  const std::int64_t month = in.number(2, 2);
  const bool has_day = in.take("-");
  const std::int64_t day = has_day ? in.number(2, 2) : 1;
  const std::int64_t days = days_to(year, month) + day - 1;
  in.expect(month >= 1 && month <= 12 && day >= 1 && days < days_to(year, month + 1));
  Time time;
  if (has_day && (in.take("T") || in.take(" "))) {
    time = scan_clock(in);
    time.whole -= scan_zone(in);
  }
  return {days * seconds_per_day + time.whole, time.nanos};
}

/// What follows the P of "P1DT2H30M1.5S". Months and years have no fixed length, and are not read.
inline Time scan_iso_duration(Scanner& in) {
  Time time;
  bool within_day = false;
  do {
    within_day = within_day || in.take("T");
    const std::int64_t count = in.number(1, 12);
    time.nanos = scan_nanos(in);
    std::int64_t unit = 0;
    if (within_day) {
      unit = in.take("H") ? 3600 : in.take("M") ? 60 : in.take("S") ? 1 : 0;
    } else {
      unit = in.take("W") ? 7 * seconds_per_day : in.take("D") ? seconds_per_day : 0;
    }
    in.expect(unit == 1 || (unit != 0 && time.nanos == 0));
    time.whole += count * unit;
    if (unit <= 1 || time.whole > nanos_per_second * nanos_per_second) break;
  } while (!in.rest().empty());
  return time;
}

inline Time scan_duration(Scanner& in) {
  const int sign = in.sign();
  Time time;
  if (in.take("P")) {
    time = scan_iso_duration(in);
  } else if (in.rest().find("day") == std::string_view::npos) {
    time = scan_clock(in);
  } else {
    const std::int64_t days = in.number(1, 12) * seconds_per_day;
    in.expect(in.take(" days") || in.take(" day"));
    // In "-1 days +23:00:00" and "-1 day, 23:00:00", the sign is the days' alone.
    const bool clock_adds = in.take(" +") || in.take(", ");
    if (clock_adds || in.take(" ")) time = scan_clock(in);
    if (clock_adds) return {sign * days + time.whole, time.nanos};
    time.whole += days;
  }
  return sign < 0 ? time.negated() : time;
}

/// The time with the fewest decimals that gives `seconds`, cut off after `decimals` of them.
inline Time time_of(double seconds, int decimals) {
  const double whole = std::floor(seconds);
  Time time{static_cast<std::int64_t>(whole), 0};
  for (std::int64_t step = nanos_per_second; step >= 1 && time.seconds() != seconds; step /= 10) {
    const std::int64_t steps = std::llround((seconds - whole) * 1e9 / static_cast<double>(step));
    time.nanos = std::min(steps * step, nanos_per_second - 1);
  }
  std::int64_t last_place = nanos_per_second;
  for (int i = 0; i < std::min(decimals, 9); ++i) last_place /= 10;
  return {time.whole, time.nanos - time.nanos % last_place};
}

inline std::string padded(std::int64_t value, std::size_t width) {
  const std::string digits = concat(value);
  return std::string(width - std::min(width, digits.size()), '0') + digits;
}

inline std::string clock_text(std::int64_t seconds, std::int64_t nanos) {
  std::string text = padded(seconds / 3600, 2) + ":" + padded(seconds / 60 % 60, 2);
  if (seconds % 60 != 0 || nanos != 0) text += ":" + padded(seconds % 60, 2);
  if (nanos == 0) return text;
  text += "." + padded(nanos, 9);
  return text.substr(0, text.find_last_not_of('0') + 1);
}

inline std::string date_text(std::int64_t days) {
  std::int64_t year = 1971 + floor_divide(400 * days, 146097);  // The days in 400 years.
  while (days_to(year, 1) > days) --year;
  std::int64_t month = 12;
  while (days_to(year, month) > days) --month;
  return concat(year < 0 ? "-" : "", padded(std::max(year, -year), 4), "-", padded(month, 2), "-",
                padded(days - days_to(year, month) + 1, 2));
}

}  // namespace detail

/// The seconds that ISO 8601 text stands for, or nothing if it is not a time of that kind.
///
/// An instant is "2024-01", "2024-01-31" or "2024-01-31T09:30:15.25+01:00", and in UTC unless it
/// has a zone. A duration is "P1DT2H30M" or "1 day 02:30". A time of day is "09:30:15".
inline std::optional<double> read_time(TimeKind kind, std::string_view text) {
  detail::Scanner in(text);
  const detail::Time time = kind == TimeKind::instant    ? detail::scan_instant(in)
                            : kind == TimeKind::duration ? detail::scan_duration(in)
                                                         : detail::scan_clock(in);
  return in.succeeded() ? std::optional(time.seconds()) : std::nullopt;
}

/// Such as "2024-01-31", "2024-01-31 09:30" (in UTC), "2 days 01:30" or "09:30:15.25".
inline std::string time_text(TimeKind kind, double seconds, int decimals = 9) {
  using namespace detail;
  if (!(std::abs(seconds) < 1e15)) return concat(seconds, " s");
  Time time = time_of(seconds, decimals);
  const bool negative = kind != TimeKind::instant && time.whole < 0;
  if (negative) time = time.negated();
  const std::int64_t days = floor_divide(time.whole, seconds_per_day);
  const std::string clock = clock_text(time.whole - days * seconds_per_day, time.nanos);
  const std::string after_days = clock == "00:00" ? "" : " " + clock;
  if (kind == TimeKind::instant) return date_text(days) + after_days;
  const char* const sign = negative ? "-" : "";
  if (days != 0) return concat(sign, days, days == 1 ? " day" : " days", after_days);
  // Without its seconds, a duration of 01:30 could be taken for a minute and a half.
  return concat(sign, clock, kind == TimeKind::duration && clock.size() == 5 ? ":00" : "");
}

}  // namespace stillwood
