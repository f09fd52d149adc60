// See pack.hpp. A comparison gives a mask: a pack whose lanes have all bits set, or none.

inline constexpr std::size_t register_width = STILLWOOD_WIDTH;

template <std::size_t N>
struct Pack {
  static constexpr std::size_t size = N;
  static constexpr std::size_t width = N < register_width ? N : register_width;
  static constexpr std::size_t n_parts = N / width;
  using Part = typename VectorOf<double, width>::Type;
  using Bits = typename VectorOf<std::int64_t, width>::Type;

  Part part[n_parts];

  STILLWOOD_INLINE static Pack all(double value) {
    Pack pack;
#pragma GCC unroll 8
    for (std::size_t p = 0; p < n_parts; ++p) pack.part[p] = value - Part{};
    return pack;
  }

  STILLWOOD_INLINE static Pack load(const double* from) {
    Pack pack;
#pragma GCC unroll 8
    for (std::size_t p = 0; p < n_parts; ++p) {
      std::memcpy(&pack.part[p], from + p * width, sizeof(Part));
    }
    return pack;
  }

  /// Loads floats or 32-bit integers, and converts them.
  template <class T>
  STILLWOOD_INLINE static Pack load(const T* from) {
    Pack pack;
#pragma GCC unroll 8
    for (std::size_t p = 0; p < n_parts; ++p) {
      const T* v = from + p * width;
      // Lane by lane, which GCC turns into one conversion; it splits __builtin_convertvector.
      if constexpr (width == 2) {
        pack.part[p] = Part{double(v[0]), double(v[1])};
      } else if constexpr (width == 4) {
        pack.part[p] = Part{double(v[0]), double(v[1]), double(v[2]), double(v[3])};
      } else {
        pack.part[p] = Part{double(v[0]), double(v[1]), double(v[2]), double(v[3]),
                            double(v[4]), double(v[5]), double(v[6]), double(v[7])};
      }
    }
    return pack;
  }

  STILLWOOD_INLINE void store(double* to) const {
#pragma GCC unroll 8
    for (std::size_t p = 0; p < n_parts; ++p) std::memcpy(to + p * width, &part[p], sizeof(Part));
  }

  STILLWOOD_INLINE double operator[](std::size_t lane) const {
    return part[lane / width][lane % width];
  }
};

/// As many doubles as one register holds.
using Wide = Pack<STILLWOOD_WIDTH>;
using Quad = Pack<4>;

STILLWOOD_INLINE Quad quad(double a, double b, double c, double d) {
#if STILLWOOD_WIDTH == 2
  return {{Quad::Part{a, b}, Quad::Part{c, d}}};
#else
  return {{Quad::Part{a, b, c, d}}};
#endif
}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define STILLWOOD_LANEWISE(name, ...)                                            \
  template <std::size_t N>                                                       \
  STILLWOOD_INLINE Pack<N> name(const Pack<N>& one, const Pack<N>& two) {        \
    using Part = typename Pack<N>::Part;                                         \
    using Bits [[maybe_unused]] = typename Pack<N>::Bits;                        \
    Pack<N> result;                                                              \
    _Pragma("GCC unroll 8") for (std::size_t p = 0; p < Pack<N>::n_parts; ++p) { \
      const Part a = one.part[p];                                                \
      const Part b = two.part[p];                                                \
      result.part[p] = (Part)(__VA_ARGS__);                                      \
    }                                                                            \
    return result;                                                               \
  }
// NOLINTEND(bugprone-macro-parentheses)

/// Hides a product from the optimiser. AVX-512 brings fused multiply-add with it, which rounds
/// differently, and a user's program may be built without -ffp-contract=off.
template <class Part>
STILLWOOD_INLINE Part unfused(Part product) {
#if STILLWOOD_HAS_MASKS
  asm("" : "+v"(product));
#endif
  return product;
}

STILLWOOD_LANEWISE(operator+, a + b)
STILLWOOD_LANEWISE(operator-, a - b)
STILLWOOD_LANEWISE(operator*, unfused(a* b))
STILLWOOD_LANEWISE(operator/, a / b)
STILLWOOD_LANEWISE(operator<, a < b)
STILLWOOD_LANEWISE(operator<=, a <= b)
STILLWOOD_LANEWISE(operator==, a == b)
STILLWOOD_LANEWISE(operator&, (Bits)a&(Bits)b)
STILLWOOD_LANEWISE(operator|, (Bits)a | (Bits)b)
/// Adds 1 to a count where the mask `two` is set. A count is held as 2^52 more than itself.
STILLWOOD_LANEWISE(count_set, (Bits)a - (Bits)b)
/// `two` where the mask `one` is clear, else 0.
STILLWOOD_LANEWISE(unless, ~(Bits)a&(Bits)b)
/// Where either is NaN, these give `two`.
STILLWOOD_LANEWISE(min, a < b ? a : b)
STILLWOOD_LANEWISE(max, a > b ? a : b)
#undef STILLWOOD_LANEWISE

template <std::size_t N>
STILLWOOD_INLINE Pack<N> select(const Pack<N>& mask, const Pack<N>& set, const Pack<N>& clear) {
  return (mask & set) | unless(mask, clear);
}
