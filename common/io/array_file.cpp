#include "common/io/array_file.hpp"

#include <cstring>

#include "common/error.hpp"
#include "common/io/files.hpp"
#include "common/io/host_memory.hpp"
#include "common/io/npy.hpp"
#include "common/io/png.hpp"

namespace lanewise {
namespace {

// A float that NumPy lacks is saved as an unsigned integer or a void of its size.
bool holds_bits_of(ElementType stored, ElementType wanted) {
  using enum ElementType::Kind;
  return wanted.encoding != FloatEncoding::ieee && stored.size == wanted.size &&
         (stored.kind == unsigned_integer || stored.kind == record);
}

Array decode(Bytes file, ElementType wanted) {
  if (is_npy(file)) {
    Array array = decode_npy(std::move(file));
    if (holds_bits_of(array.type, wanted)) array.type = wanted;
    return array;
  }
  if (is_png(file)) return decode_png(file);
  throw InputError("it is {}; save the data with numpy.save, or the image as PNG",
                   file.empty() ? "empty" : "neither a .npy nor a PNG file");
}

Array convert(Array array, ElementType type) {
  if (array.type == type) return array;
  if (array.type.kind == ElementType::Kind::record) {
    throw InputError("it holds {0}s and {1} is needed; save it as {1}", array.type.name(),
                     type.name());
  }
  Bytes bytes = allocate_bytes(array.count() * type.size);
  for (std::size_t i = 0; i < array.count(); ++i) {
    const Element original = Element::at(array.type, *array.data, i);
    const auto converted = Element::exactly(type, original.value());
    if (!converted) {
      throw InputError(
          "it holds {0} and {1} is needed, which would change element {2}, {3}; save it as {1}",
          array.type.name(), type.name(), i, original.to_string());
    }
    std::memcpy(&bytes[i * type.size], &converted->bits, type.size);
  }
  return {type, array.shape, std::make_shared<Bytes>(std::move(bytes))};
}

}  // namespace

Array load_array(const std::filesystem::path& path, ElementType type) {
  Bytes file = read_file(path);
  try {
    return convert(decode(std::move(file), type), type);
  } catch (const InputError& error) {
    throw InputError("cannot use {}: {}", path.string(), error.what());
  }
}

}  // namespace lanewise
