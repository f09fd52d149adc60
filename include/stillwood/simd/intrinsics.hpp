// The x86 intrinsics, for the few steps that the compilers' vector extensions cannot say.
#pragma once

#include "stillwood/simd/level.hpp"

#ifdef STILLWOOD_X86
#include <immintrin.h>

// Before version 19, clang-cl declares only the sets that the command line names.
#if defined(__clang__) && defined(_MSC_VER) && __clang_major__ < 19
#error "Stillwood needs clang-cl 19 or later, or else STILLWOOD_PORTABLE_ONLY"
#endif
#endif
