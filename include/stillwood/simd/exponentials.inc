// See exponentials.hpp.

using ExpBlock = Pack<exponential_block>;

/// Powers are first clipped to within 700 of 0.
inline void exp_each(double* values, std::size_t size) {
  for (std::size_t at = 0; at < size; at += ExpBlock::size) {
    const ExpBlock x =
        max(min(ExpBlock::load(values + at), ExpBlock::all(700)), ExpBlock::all(-700));
    // Adding 1.5 * 2^52 rounds to a whole number, and leaves it in the low bits.
    ExpBlock power = x * ExpBlock::all(1.4426950408889634) + ExpBlock::all(0x1.8p52);
    const ExpBlock k = power - ExpBlock::all(0x1.8p52);
    const ExpBlock r =
        (x - k * ExpBlock::all(0x1.62e42feep-1)) - k * ExpBlock::all(0x1.a39ef35793c76p-33);
    const ExpBlock r2 = r * r;
    ExpBlock even = ExpBlock::all(1. / 479001600);
    ExpBlock odd = ExpBlock::all(1. / 39916800);
    for (const double c : {1. / 3628800, 1. / 40320, 1. / 720, 1. / 24, 1. / 2, 1.})
      even = even * r2 + ExpBlock::all(c);
    for (const double c : {1. / 362880, 1. / 5040, 1. / 120, 1. / 6, 1.})
      odd = odd * r2 + ExpBlock::all(c);
    using Bits = VectorOf<std::uint64_t, ExpBlock::width>::Type;
    for (auto& part : power.part) part = (ExpBlock::Part)(((Bits)part + 1023) << 52);
    ((even + odd * r) * power).store(values + at);
  }
}

/// For positive, normal numbers.
inline void log_each(double* values, std::size_t size) {
  for (std::size_t at = 0; at < size; at += ExpBlock::size) {
    ExpBlock mantissa = ExpBlock::load(values + at);
    ExpBlock exponent;
    for (std::size_t p = 0; p < ExpBlock::n_parts; ++p) {
      using Bits = VectorOf<std::uint64_t, ExpBlock::width>::Type;
      // Counted from the root of 1/2, the exponent leaves a mantissa between that and the root
      // of 2.
      constexpr std::uint64_t one = 0x3ff0000000000000U;
      const Bits field = ((Bits)mantissa.part[p] + (one - 0x3fe6a09e667f3bcdU)) >> 52;
      mantissa.part[p] = (ExpBlock::Part)((Bits)mantissa.part[p] + one - (field << 52));
      exponent.part[p] = (ExpBlock::Part)(field | 0x4330000000000000U) - (0x1p52 + 1023);
    }
    const ExpBlock s = (mantissa - ExpBlock::all(1)) / (mantissa + ExpBlock::all(1));
    const ExpBlock z = s * s;
    ExpBlock sum = ExpBlock::all(2. / 19);
    for (const double c : {2. / 17, 2. / 15, 2. / 13, 2. / 11, 2. / 9, 2. / 7, 2. / 5, 2. / 3, 2.})
      sum = sum * z + ExpBlock::all(c);
    (exponent * ExpBlock::all(0.6931471805599453) + s * sum).store(values + at);
  }
}
