// See shap_paths.hpp.

/// Fills in a step's record. Its feature's new factor takes the place of the earlier one.
template <std::size_t N>
inline void take_shap_step(const ShapStep& step, const double* points, std::size_t n_points) {
  using Rows = Pack<N>;
  double* const record = step.record;
  const double cover = step.cover;
  const Rows left = Rows::load(record + shap_record::left * N);
  const Rows known =
      Rows::load(step.earlier + shap_record::known * N) * (step.right ? Rows::all(1) - left : left);
  known.store(record + shap_record::known * N);
  (known - Rows::all(cover)).store(record + shap_record::gain * N);
  const double* const undo = step.earlier + shap_record::inverses * N;
  const double* const before = step.parent + shap_record::products(n_points) * N;
  double* const inverses = record + shap_record::inverses * N;
  double* const products = record + shap_record::products(n_points) * N;
  for (std::size_t q = 0; q < n_points; ++q) {
    const Rows factor = Rows::all(cover * (1 - points[q])) + known * Rows::all(points[q]);
    (Rows::load(before + q * N) * (factor * Rows::load(undo + q * N))).store(products + q * N);
    (Rows::all(1) / factor).store(inverses + q * N);
  }
}

/// Divides a leaf's payouts among the features on its path.
template <std::size_t N>
inline void pay_shap_leaf(const ShapLeaf& leaf, std::size_t n_points, double* sums) {
  using Rows = Pack<N>;
  const double* const products = leaf.last + shap_record::products(n_points) * N;
  for (std::size_t p = 0; p < leaf.n_players; ++p) {
    const ShapPlayer player = leaf.players[p];
    const double* const record = leaf.records + player.record;
    const double* const inverses = record + shap_record::inverses * N;
    Rows integral = Rows::load(products) * Rows::load(inverses);
    for (std::size_t q = 1; q < n_points; ++q)
      integral = integral + Rows::load(products + q * N) * Rows::load(inverses + q * N);
    const Rows share = integral * Rows::load(record + shap_record::gain * N);
    for (std::size_t k = 0; k < leaf.n_payouts; ++k) {
      double* const to = sums + player.sums + leaf.payouts[k].sums;
      (Rows::load(to) + share * Rows::all(leaf.payouts[k].value)).store(to);
    }
  }
}
