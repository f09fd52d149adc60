// Compiles the file named by STILLWOOD_KERNEL_FILE once per level, each time in that level's
// namespace and for its instructions. The file must include nothing, and sees STILLWOOD_WIDTH, the
// number of doubles in a register.
//
// STILLWOOD_EMULATE_AVX512 builds the 512-bit kernels from AVX2 instructions, so that their logic
// can be tested on any AVX2 processor.

#define STILLWOOD_WIDTH 2
namespace stillwood::detail::portable {
#include STILLWOOD_KERNEL_FILE
}
#undef STILLWOOD_WIDTH

#ifdef STILLWOOD_X86

#ifdef __clang__
#pragma clang attribute push(__attribute__((target("avx2"))), apply_to = function)
#else
#pragma GCC push_options
#pragma GCC target("avx2")
#endif

#define STILLWOOD_WIDTH 4
namespace stillwood::detail::avx2 {
#include STILLWOOD_KERNEL_FILE
}
#undef STILLWOOD_WIDTH

#ifndef STILLWOOD_EMULATE_AVX512
#ifdef __clang__
#pragma clang attribute pop
#pragma clang attribute push(__attribute__((target("avx512f,avx512vl,avx512dq,avx512bw"))), \
                             apply_to = function)
#else
#pragma GCC target("avx512f,avx512vl,avx512dq,avx512bw")
#endif
#endif

#define STILLWOOD_WIDTH 8
namespace stillwood::detail::avx512 {
#include STILLWOOD_KERNEL_FILE
}
#undef STILLWOOD_WIDTH

#ifdef __clang__
#pragma clang attribute pop
#else
#pragma GCC pop_options
#endif

#endif
#undef STILLWOOD_KERNEL_FILE
