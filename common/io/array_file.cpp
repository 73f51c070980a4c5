#include "common/io/array_file.hpp"

#include <cstring>

#include "common/data/record.hpp"
#include "common/error.hpp"
#include "common/io/files.hpp"
#include "common/io/host_memory.hpp"
#include "common/io/npy.hpp"
#include "common/io/png.hpp"
#include "common/text.hpp"

namespace lanewise {
namespace {

// A float that NumPy lacks is saved as an unsigned integer or a void of its size, and a record may
// be saved as a void too.
bool holds_bits_of(ElementType stored, ElementType wanted) {
  using enum ElementType::Kind;
  if (stored.size != wanted.size || stored.record != nullptr) return false;
  if (wanted.kind == record) return stored.kind == record;
  return wanted.encoding != FloatEncoding::ieee &&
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

using Route = std::pair<Scalar, Scalar>;  // from the file's element to the buffer's

// Fields are matched by name. Empty if the types have nothing like each other's form.
std::vector<Route> routes_between(ElementType from, ElementType to) {
  using enum ElementType::Kind;
  if (from.kind != record && to.kind != record) return {{{from, from.size}, {to, to.size}}};
  if (from.record == nullptr || to.record == nullptr) return {};
  if (from.record->scalars.size() != to.record->scalars.size()) return {};
  std::vector<Route> routes;
  for (const Scalar& target : to.record->scalars) {
    const Field& wanted = to.record->fields[target.field];
    const Field* stored = from.record->field(wanted.name);
    if (stored == nullptr || stored->count() != wanted.count()) return {};
    const ElementType type = holds_bits_of(stored->type, wanted.type) ? wanted.type : stored->type;
    if (type.kind == record) return {};
    const std::size_t index = (target.offset - wanted.offset) / wanted.type.size;
    routes.push_back({{type, from.size, stored->offset + index * type.size}, target});
  }
  return routes;
}

// Quantisers hand their blocks over as plain bytes.
Array records_from_bytes(const Array& array, ElementType type) {
  if (array.count() % type.size != 0) {
    throw InputError("it has {}, which is not a whole number of {}s", plural(array.count(), "byte"),
                     type.name());
  }
  return {type, {array.count() / type.size}, array.data};
}

Array convert(Array array, ElementType type) {
  if (array.type == type) return array;
  if (type.record != nullptr && array.type == ElementType::of<u8>()) {
    return records_from_bytes(array, type);
  }
  const std::vector<Route> routes = routes_between(array.type, type);
  if (routes.empty()) {
    throw InputError("it holds {} and {} is needed; make the two agree", spelling_of(array.type),
                     spelling_of(type));
  }
  Bytes bytes = allocate_bytes(array.count() * type.size);
  for (std::size_t i = 0; i < array.count(); ++i) {
    for (const auto& [from, to] : routes) {
      const Element original = from.in(*array.data, i);
      const auto converted =
          from.type == to.type ? original : Element::exactly(to.type, original.value());
      if (!converted) {
        throw InputError(
            "it holds {0} and {1} is needed, which would change {2}element {3}, {4}; save it as "
            "{1}",
            from.type.name(), to.type.name(), to.name.empty() ? "" : to.name + " of ", i,
            original.to_string());
      }
      std::memcpy(&bytes[to.position(i)], &converted->bits, to.type.size);
    }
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
