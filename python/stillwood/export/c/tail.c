#if HAS_COMPUTED_ROUTES
#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC pop_options
#endif

#endif
#endif  // MODEL_DECLARATIONS_ONLY
