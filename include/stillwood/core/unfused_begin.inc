// From here to unfused_end.inc, the compiler may not fuse a multiplication with an addition. That
// rounds once where a model's bits need it to round twice, and on a processor that can do it, GCC
// and Clang do by default. Each header that a program is told to include lies between the two,
// which may nest. The program's own code is compiled as it asked.

#pragma push_macro("STILLWOOD_UNFUSED")
#ifndef STILLWOOD_UNFUSED
#define STILLWOOD_UNFUSED

// windows.h makes macros of these words.
#pragma push_macro("min")
#pragma push_macro("max")
#pragma push_macro("near")
#pragma push_macro("far")
#pragma push_macro("small")
#undef min
#undef max
#undef near
#undef far
#undef small

#if defined(__clang__)
#pragma STDC FP_CONTRACT OFF
#elif defined(__GNUC__) && defined(__FP_FAST_FMA)
// GCC marks each function that it meets under the pragma, and inlines none into unmarked code. So
// every standard header that the library uses is met first. A test keeps this list whole.
#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <charconv>
#include <chrono>
#include <climits>
#include <cmath>
#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <exception>
#include <filesystem>
#include <fstream>
#include <functional>
#include <initializer_list>
#include <iomanip>
#include <iterator>
#include <limits>
#include <locale>
#include <map>
#include <memory>
#include <mutex>
#include <numeric>
#include <optional>
#include <queue>
#include <random>
#include <set>
#include <sstream>
#include <stdexcept>
#include <string>
#include <string_view>
#include <system_error>
#include <thread>
#include <tuple>
#include <type_traits>
#include <unordered_map>
#include <utility>
#include <variant>
#include <vector>

#pragma GCC push_options
#pragma GCC optimize("fp-contract=off")
#endif

#endif
