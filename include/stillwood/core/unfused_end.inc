// See unfused_begin.inc.

#pragma pop_macro("STILLWOOD_UNFUSED")
#ifndef STILLWOOD_UNFUSED
#pragma pop_macro("min")
#pragma pop_macro("max")
#pragma pop_macro("near")
#pragma pop_macro("far")
#pragma pop_macro("small")
#if defined(__clang__)
#pragma STDC FP_CONTRACT DEFAULT
#elif defined(__GNUC__) && defined(__FP_FAST_FMA)
#pragma GCC pop_options
#endif
#endif
