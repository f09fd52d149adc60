// Which vector instructions the kernels use. Every level gives the same bits.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <cstdlib>
#include <string_view>

#include "stillwood/core/unfused_begin.inc"

#include "stillwood/core/error.hpp"

// GCC for Windows spills wide registers to a stack that is aligned to 16 bytes only (its bug
// 54412). They are safe under -Wa,-muse-unaligned-vector-move, which the CMake target adds with
// this macro.
#if defined(__MINGW32__) && !defined(__clang__) && !defined(STILLWOOD_UNALIGNED_VECTOR_MOVES)
#define STILLWOOD_NARROW_STACK 1
#endif

#if defined(__x86_64__) && !defined(STILLWOOD_PORTABLE_ONLY) && !defined(STILLWOOD_NARROW_STACK)
#define STILLWOOD_X86 1
#endif

/// Within a kernel: whether it has AVX-512's mask registers.
#ifdef STILLWOOD_EMULATE_AVX512
#define STILLWOOD_HAS_MASKS 0
#else
#define STILLWOOD_HAS_MASKS (STILLWOOD_WIDTH == 8)
#endif

namespace stillwood {

enum class SimdLevel : std::uint8_t { portable, avx2, avx512 };

inline const char* name_of(SimdLevel level) {
  constexpr const char* names[] = {"portable", "avx2", "avx512"};
  return names[static_cast<int>(level)];
}

/// The highest level that this processor runs.
inline SimdLevel best_simd_level() {
#ifdef STILLWOOD_X86
  if (!__builtin_cpu_supports("avx2")) return SimdLevel::portable;
#ifdef STILLWOOD_EMULATE_AVX512
  return SimdLevel::avx512;
#else
  const bool avx512 = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512vl") &&
                      __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512bw");
  return avx512 ? SimdLevel::avx512 : SimdLevel::avx2;
#endif
#else
  return SimdLevel::portable;
#endif
}

namespace detail {

inline SimdLevel level_from_environment() {
  const char* asked = std::getenv("STILLWOOD_SIMD");  // NOLINT(concurrency-mt-unsafe)
  if (asked == nullptr || *asked == '\0') return best_simd_level();
  for (const SimdLevel level : {SimdLevel::portable, SimdLevel::avx2, SimdLevel::avx512}) {
    if (std::string_view(asked) != name_of(level)) continue;
    require(level <= best_simd_level(), "STILLWOOD_SIMD is '", asked,
            "', but this processor goes no further than ", name_of(best_simd_level()));
    return level;
  }
  fail("STILLWOOD_SIMD must be portable, avx2 or avx512; got '", asked, "'");
}

/// Tests store to this, to compare the levels in one process.
inline std::atomic<SimdLevel>& current_level() {
  static std::atomic<SimdLevel> level{level_from_environment()};
  return level;
}

}  // namespace detail

/// The level in use: the best one, unless the environment variable STILLWOOD_SIMD names another.
inline SimdLevel simd_level() { return detail::current_level().load(std::memory_order_relaxed); }

}  // namespace stillwood

/// A pointer to the current level's copy of a kernel that each_level.inc has compiled.
#ifdef STILLWOOD_X86
#define STILLWOOD_KERNEL(...)                                  \
  (::stillwood::simd_level() == ::stillwood::SimdLevel::avx512 \
       ? &::stillwood::detail::avx512::__VA_ARGS__             \
   : ::stillwood::simd_level() == ::stillwood::SimdLevel::avx2 \
       ? &::stillwood::detail::avx2::__VA_ARGS__               \
       : &::stillwood::detail::portable::__VA_ARGS__)
#else
#define STILLWOOD_KERNEL(...) (&::stillwood::detail::portable::__VA_ARGS__)
#endif

#include "stillwood/core/unfused_end.inc"
