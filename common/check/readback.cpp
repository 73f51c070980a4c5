#include "common/check/readback.hpp"

#include <cstring>

#include "common/check/compare.hpp"
#include "common/io/host_memory.hpp"

namespace lanewise {

std::byte poison(std::size_t buffer, std::size_t run) {
  const auto pattern = static_cast<std::byte>(0xa5 + 2 * (buffer % 32));
  return run % 2 == 0 ? pattern : ~pattern;
}

void load_buffer(Memory& memory, const Buffer& buffer, std::byte poison_byte) {
  memory.fill(poison_byte);
  if (buffer.contents) memory.write(memory.layout().begin, *buffer.contents);
  if (buffer.generate) memory.generate(buffer.generate);
}

void fill_guards(Memory& memory, std::byte value) {
  const Layout layout = memory.layout();
  memory.write(0, Bytes(layout.begin, value));
  memory.write(layout.end, Bytes(layout.allocated - layout.end, value));
}

std::vector<i64> stray_writes(Memory& memory, std::byte guard, ElementType type) {
  const Layout layout = memory.layout();
  std::vector<i64> strays;
  const auto scan = [&](std::size_t begin, std::size_t end) {
    memory.read(begin, end - begin, [&](std::span<const std::byte> chunk) {
      for (const std::byte byte : chunk) {
        const std::size_t at = begin++;
        const i64 index = at < layout.begin
                              ? -static_cast<i64>(ceil_div(layout.begin - at, type.size))
                              : static_cast<i64>((at - layout.begin) / type.size);
        if (byte != guard && (strays.empty() || strays.back() != index)) strays.push_back(index);
      }
    });
  };
  scan(0, layout.begin);
  scan(layout.end, layout.allocated);
  return strays;
}

Data read_shared(Memory& memory, std::size_t size, std::vector<Data> known) {
  std::erase_if(known, [&](const Data& data) { return !data || data->size() != size; });
  Bytes copy;
  std::size_t offset = 0;
  memory.read(memory.layout().begin, size, [&](std::span<const std::byte> chunk) {
    const Data equal_so_far = known.empty() ? nullptr : known.front();
    Data matched;
    std::erase_if(known, [&](const Data& data) {
      if (data == matched) return true;  // The same data, listed twice.
      if (!same_bytes(chunk, std::span(*data).subspan(offset, chunk.size()))) return true;
      matched = data;
      return false;
    });
    if (known.empty()) {
      if (copy.empty()) {
        copy = allocate_bytes(size);
        if (equal_so_far) std::memcpy(copy.data(), equal_so_far->data(), offset);
      }
      std::memcpy(&copy[offset], chunk.data(), chunk.size());
    }
    offset += chunk.size();
  });
  return known.empty() ? std::make_shared<Bytes>(std::move(copy)) : known.front();
}

Excerpt read_ranges(Memory& memory, std::span<const ByteRange> ranges) {
  return {ranges, [&](u64 offset, std::span<std::byte> part) {
            std::byte* next = part.data();
            memory.read(memory.layout().begin + offset, part.size(),
                        [&](std::span<const std::byte> chunk) {
                          next = std::ranges::copy(chunk, next).out;
                        });
          }};
}

}  // namespace lanewise
