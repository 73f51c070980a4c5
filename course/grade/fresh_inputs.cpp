#include "course/grade/fresh_inputs.hpp"

#include <cstring>
#include <numeric>

namespace lanewise {

std::optional<Array> freshened(const Buffer& buffer, Freshening how, const RandomStream& random) {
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
  if (bytes == *buffer.contents) return std::nullopt;
  return Array{buffer.type, buffer.shape.empty() ? Shape{buffer.count} : buffer.shape,
               std::make_shared<Bytes>(std::move(bytes))};
}

}  // namespace lanewise
