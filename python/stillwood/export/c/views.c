enum {
  model_values_view,
  model_difference_view,
  model_smoothed_difference_view,
  model_second_difference_view,
  model_absolute_difference_view,
  model_spectrum_view,
  model_tapered_view,
  model_envelope_view
};

// One view of one channel. A test reads it, and may use the scratch space.
typedef struct {
  double values[$view_size];
  double scratch[$scratch_size];
  uint32_t size;
} model_view;

