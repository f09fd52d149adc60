// A libFuzzer target. An input is a model file, whose checksum is made right before it is loaded.
#include <cstddef>
#include <cstdint>

#include "use_model.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  if (size >= 4) fuzz::use_model(fuzz::sealed({reinterpret_cast<const char*>(data), size - 4}));
  return 0;
}
