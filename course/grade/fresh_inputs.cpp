#include "course/grade/fresh_inputs.hpp"

#include <cstring>
#include <numeric>

namespace lanewise {

namespace {

// Whole numbers are added, so that a sum that was exact in any order still is.
Bytes varied(const Buffer& buffer, const RandomStream& random) {
  Bytes bytes = *buffer.contents;
  const std::size_t size = buffer.type.size;
  if (buffer.role != Role::input || buffer.type.record != nullptr || !buffer.is_constant())
    return bytes;
  const long double value = Element::at(buffer.type, bytes, 0).value();
  for (std::size_t i = 0; i < buffer.count; ++i) {
    if (const auto more = Element::nearest(buffer.type, value + random[i].integer(0, 3)))
      std::memcpy(&bytes[i * size], &more->bits, size);
  }
  return bytes;
}

Bytes rearranged(const Buffer& buffer, Freshening how, const RandomStream& random) {
  std::vector<std::size_t> origins(buffer.count);
  std::iota(origins.begin(), origins.end(), 0);
  for (std::size_t i = 0; i < buffer.count; ++i) {
    if (how == Freshening::redrawn) {
      origins[i] = random[i].bits % buffer.count;
    } else {
      std::swap(origins[i], origins[random[i].bits % (i + 1)]);
    }
  }
  const std::size_t size = buffer.type.size;
  Bytes bytes(buffer.bytes());
  for (std::size_t i = 0; i < buffer.count; ++i)
    std::memcpy(&bytes[i * size], &(*buffer.contents)[origins[i] * size], size);
  return bytes;
}

}  // namespace

std::string_view to_string(Freshening how) {
  return how == Freshening::redrawn    ? "redrawn"
         : how == Freshening::shuffled ? "shuffled"
                                       : "varied";
}

std::optional<Array> freshened(const Buffer& buffer, Freshening how, const RandomStream& random) {
  Bytes bytes =
      how == Freshening::varied ? varied(buffer, random) : rearranged(buffer, how, random);
  if (bytes == *buffer.contents) return std::nullopt;
  return buffer.array_of(std::make_shared<Bytes>(std::move(bytes)));
}

}  // namespace lanewise
