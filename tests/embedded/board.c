// Runs an exported model on a bare Cortex-M4. Through semihosting, it reads the file "rows" and
// writes the file "outputs", which ends with the most stack that a prediction took. Compile it with
// REAL defined, and "model.c" on the include path. With STREAM defined, each row is one instant of
// a stream, and its outputs are followed by the novelty.
#include <stdint.h>

#define MODEL_DECLARATIONS_ONLY
#include "model.c"

enum { sys_open = 1, sys_write = 5, sys_read = 6, sys_exit = 0x18 };
enum { for_reading = 1, for_writing = 5 };
enum { finished = 0x20026, failed = 0x20023 };
enum { painted_words = MODEL_STACK_BYTES / 4 + 256, paint = 0x5aa5c33c };

#ifdef STREAM
enum { row_size = MODEL_N_CHANNELS, out_size = MODEL_N_OUTPUTS + 1 };
static model_stream stream;
#else
enum { row_size = MODEL_N_FEATURES, out_size = MODEL_N_OUTPUTS };
#endif

static uintptr_t call_host(uintptr_t operation, uintptr_t argument) {
  register uintptr_t r0 __asm__("r0") = operation;
  register uintptr_t r1 __asm__("r1") = argument;
  __asm__ volatile("bkpt 0xab" : "+r"(r0) : "r"(r1) : "memory");
  return r0;
}

static uintptr_t ask(uintptr_t operation, uintptr_t a, uintptr_t b, uintptr_t c) {
  const uintptr_t arguments[] = {a, b, c};
  return call_host(operation, (uintptr_t)arguments);
}

// Paints the free stack, predicts, and returns the bytes down to the deepest word that changed.
__attribute__((noinline)) static uint32_t measured_predict(const REAL* row, REAL* out) {
  volatile uint32_t* top;
  __asm__ volatile("mov %0, sp" : "=r"(top));
  for (int32_t i = 1; i <= painted_words; ++i) top[-i] = paint;
#ifdef STREAM
  model_stream_update(&stream, row, out);
  out[MODEL_N_OUTPUTS] = model_stream_novelty(&stream);
#else
  model_predict(row, out);
#endif
  int32_t used = painted_words;
  while (used > 0 && top[-used] == paint) --used;
  return 4 * (uint32_t)used;
}

__attribute__((noinline)) static void run(void) {
  static REAL row[row_size];
  static REAL out[out_size];
  const uintptr_t rows = ask(sys_open, (uintptr_t)"rows", for_reading, 4);
  const uintptr_t outputs = ask(sys_open, (uintptr_t)"outputs", for_writing, 7);
  uint32_t most = 0;
#ifdef STREAM
  model_stream_reset(&stream);
#endif
  while (ask(sys_read, rows, (uintptr_t)row, sizeof row) == 0) {
    const uint32_t used = measured_predict(row, out);
    if (used > most) most = used;
    ask(sys_write, outputs, (uintptr_t)out, sizeof out);
  }
  ask(sys_write, outputs, (uintptr_t)&most, sizeof most);
}

void reset(void) {
  *(volatile uint32_t*)0xe000ed88 |= 0xf << 20;  // CPACR: turn the floating-point unit on.
  __asm__ volatile("dsb\n isb" ::: "memory");
  run();
  call_host(sys_exit, finished);
}

static void fault(void) { call_host(sys_exit, failed); }

extern uint32_t stack_top;

__attribute__((section(".vectors"), used)) static const struct {
  uint32_t* stack;
  void (*handlers[3])(void);
} vectors = {&stack_top, {reset, fault, fault}};
