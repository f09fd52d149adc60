// Runs an exported model on this computer: rows come from the standard input, and their outputs go
// to the standard output. Compile it with REAL defined, and "model.c" on the include path. With an
// argument, the rows are series of that length.
#include <stdio.h>
#include <stdlib.h>

#include "model.c"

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
