// A libFuzzer target for the readers of fatbins and cubins. scripts/fuzz.sh runs it.
// Any input may be refused with an InputError, and nothing else may happen.

#include "runtime/fatbin/fatbin.hpp"

#include "common/error.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace lanewise::runtime;
  try {
    for (const DeviceImage& image : images_in({reinterpret_cast<const char*>(data), size})) {
      const std::string code = unpack(image);
      if (image.kind == DeviceImage::Kind::cubin) functions_in(code);
    }
  } catch (const lanewise::InputError&) {
    // A refusal is a right answer.
  }
  return 0;
}
