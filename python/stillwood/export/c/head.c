$summary
#ifndef MODEL_DECLARED
#define MODEL_DECLARED

#include <stdint.h>

#if HAS_SERIES
#define MODEL_N_CHANNELS $n_channels
#define MODEL_LENGTH $usual_length  // Of the series that model_predict takes.
#define MODEL_N_FEATURES (MODEL_N_CHANNELS * MODEL_LENGTH)
#else
#define MODEL_N_FEATURES $n_features
#endif
#define MODEL_N_OUTPUTS $n_outputs

#define MODEL_TABLE_BYTES $table_bytes
#define MODEL_FLASH_BYTES $flash_bytes
#define MODEL_STACK_BYTES $stack_bytes
#if HAS_POOL
#define MODEL_STREAM_BYTES $stream_bytes

#define MODEL_STEP $step      // A stream predicts one window in so many,
#define MODEL_MEMORY $memory  // and averages so many predictions.
#endif

#ifdef __cplusplus
extern "C" {
#endif

#if HAS_SERIES
// Writes the MODEL_N_OUTPUTS $outputs of a series: `length` samples of one channel,
// and then of the next. NaN is a gap, or padding if it ends all channels. Returns 0; or 1, with NaN
// for every output, if the series has no values, is too short, or holds a magnitude past 1e100.
#if HAS_LONGEST
// It is also refused if it is longer than MODEL_LENGTH.
#endif
int model_predict_series(const $real* series, uint32_t length, $real* out);

// The same, for a series of MODEL_LENGTH samples.
#else
// Reads MODEL_N_FEATURES values, and writes MODEL_N_OUTPUTS $outputs.
// A missing value is NaN. A category is its code, and an unknown one is NaN or negative.
#if HAS_DATES
// A date is its seconds since 1970 in UTC. The values from row[$n_inputs] on are the parts of the
// dates. They are computed here, and so need not be filled in.
#endif
#if HAS_GIVEN_DATES
// The values from row[$n_inputs] on are the parts of the dates, such as their hours, and must be
// filled in: a float does not hold a date exactly enough to compute them.
#endif
#endif
void model_predict(const $real* row, $real* out);

#if HAS_POOL
// A recording in progress. All zeros, as in a static variable, are its start.
typedef struct {
  double ring[MODEL_N_CHANNELS * MODEL_LENGTH];
  double predictions[MODEL_MEMORY][MODEL_N_OUTPUTS];
  double means[MODEL_N_OUTPUTS];
  double novelty;
  uint32_t ages[MODEL_N_CHANNELS];  // The instants since each channel's last sample.
  uint32_t next;                    // The place in the ring of the next instant.
  uint32_t n_instants;
  uint32_t wait;  // The windows to pass over before the next is predicted.
  uint32_t n_predictions;
  uint32_t next_prediction;
} model_stream;

// Takes one instant: a sample of each channel, or NaN for one that is lost. Writes the mean of the
// last MODEL_MEMORY predictions, or NaN until a window of MODEL_LENGTH instants is full. Returns 1
// if it has predicted a new window, and else 0; or -1, with nothing changed, for a magnitude past
// 1e100.
int model_stream_update(model_stream* stream, const $real* samples, $real* out);

// Forgets all samples so far.
void model_stream_reset(model_stream* stream);

#endif
#if HAS_NOVELTY
// The share of held-out training series that are less unusual; NaN for a series that is refused.
$real model_novelty(const $real* series, uint32_t length);

// That of the last window that a stream has predicted, or NaN before the first.
$real model_stream_novelty(const model_stream* stream);

#endif
#if HAS_NAMES
#ifdef MODEL_WITH_NAMES
$name_declarations
#endif

#endif
#ifdef __cplusplus
}
#endif

#endif  // MODEL_DECLARED

#ifndef MODEL_DECLARATIONS_ONLY

#include <math.h>

#if defined(__FAST_MATH__) || (defined(__FINITE_MATH_ONLY__) && __FINITE_MATH_ONLY__)
#error "Missing values are NaN, which -ffast-math ignores: add -fno-fast-math for this file."
#endif

#if HAS_DOUBLES
// Some compilers for small devices make doubles, or their constants, of 32 bits.
typedef char model_needs_doubles_of_64_bits[sizeof(double) == 8 && sizeof(1.0) == 8 ? 1 : -1];

#endif
#if HAS_COMPUTED_ROUTES
// A fused multiply-add rounds otherwise than the library, and could send a row another way.
#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC push_options
#pragma GCC optimize("fp-contract=off")
#elif defined(__clang__)
#pragma STDC FP_CONTRACT OFF
#endif

#endif
#if HAS_NAMES
#ifdef MODEL_WITH_NAMES
$names
#endif

#endif
// ---- The model. Each table is read by a function, and stored in its shortest exact form.

#if HAS_PACKING
// Item i of whole numbers that lie end to end, in `width` bits each.
static uint32_t model_unpack(const uint32_t* words, uint32_t width, uint32_t i) {
  const uint32_t word = i / 32 * width + i % 32 * width / 32;
  const uint32_t shift = i * width % 32;
  uint32_t bits = words[word] >> shift;
  if (shift + width > 32) bits |= words[word + 1] << (32 - shift);
  return bits & (((uint32_t)1 << width) - 1);
}

#endif
$tables

// ---- Prediction.

