// Runs an exported model on this computer: rows come from the standard input, and their outputs go
// to the standard output. Compile it with REAL defined, and "model.c" on the include path. With an
// argument, the rows are series of that length. With STREAM defined, each row is one instant of a
// stream, and its outputs are followed by the novelty.
#include <stdio.h>
#include <stdlib.h>

#include "model.c"

#ifdef STREAM
int main(void) {
  static model_stream stream;
  REAL samples[MODEL_N_CHANNELS];
  REAL out[MODEL_N_OUTPUTS + 1];
  int status = sizeof stream > MODEL_STREAM_BYTES;
  while (status == 0 && fread(samples, sizeof samples, 1, stdin) == 1) {
    status = model_stream_update(&stream, samples, out) < 0;
    out[MODEL_N_OUTPUTS] = model_stream_novelty(&stream);
    status |= fwrite(out, sizeof out, 1, stdout) != 1;
  }
  return status;
}
#else
int main(int argc, char** argv) {
  const size_t length = argc > 1 ? strtoul(argv[1], NULL, 10) : 0;
#ifdef MODEL_N_CHANNELS
  const size_t size = length > 0 ? MODEL_N_CHANNELS * length : MODEL_N_FEATURES;
#else
  const size_t size = MODEL_N_FEATURES;
#endif
  REAL* const row = malloc(size * sizeof(REAL));
  REAL out[MODEL_N_OUTPUTS];
  int status = row == NULL;
  while (status == 0 && fread(row, sizeof(REAL), size, stdin) == size) {
    if (length == 0) model_predict(row, out);
#ifdef MODEL_N_CHANNELS
    if (length > 0) {
      const int refused = model_predict_series(row, (uint32_t)length, out);
      status = refused != (isnan(out[0]) ? 1 : 0);
    }
#endif
    status |= fwrite(out, sizeof out, 1, stdout) != 1;
  }
  free(row);
  return status;
}
#endif
