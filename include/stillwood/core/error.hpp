// The one exception that the library throws, besides std::bad_alloc.
#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>

#include "stillwood/core/unfused_begin.inc"

#include "stillwood/core/text.hpp"

namespace stillwood {

enum class ErrorKind : std::uint8_t { invalid_argument, bad_model, io, cancelled };

/// What the library throws. Its message names the cause.
class Error : public std::runtime_error {
 public:
  Error(ErrorKind kind, const std::string& message, int system_code = 0)
      : std::runtime_error(message), kind_(kind), system_code_(system_code) {}

  ErrorKind kind() const noexcept { return kind_; }
  /// The errno behind an I/O error, else 0.
  int system_code() const noexcept { return system_code_; }

 private:
  ErrorKind kind_;
  int system_code_;
};

namespace detail {

template <class... Parts>
[[noreturn, gnu::cold, gnu::noinline]] void fail(const Parts&... message) {
  throw Error(ErrorKind::invalid_argument, concat(message...));
}

/// Checks an argument. The message is put together only on failure.
template <class... Parts>
void require(bool condition, const Parts&... message) {
  if (!condition) fail(message...);
}

[[noreturn, gnu::cold, gnu::noinline]] inline void reject_model(const std::string& reason) {
  throw Error(ErrorKind::bad_model, "not a valid model: " + reason);
}

/// Checks an invariant of a model, which may have come from a file.
inline void require_valid(bool condition, const char* reason) {
  if (!condition) reject_model(reason);
}

}  // namespace detail
}  // namespace stillwood

#include "stillwood/core/unfused_end.inc"
