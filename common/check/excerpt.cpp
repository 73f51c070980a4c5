#include "common/check/excerpt.hpp"

#include <algorithm>

#include "common/data/record.hpp"
#include "common/io/host_memory.hpp"

namespace lanewise {
namespace {

void append_range(std::vector<ByteRange>& ranges, ByteRange next) {
  if (next.begin >= next.end) return;
  if (!ranges.empty() && ranges.back().end >= next.begin) {
    ranges.back().end = next.end;
  } else {
    ranges.push_back(next);
  }
}

bool is_known_record(const Buffer& buffer, std::span<const ByteRange> known, u64 index) {
  return std::ranges::all_of(buffer.type.record->scalars, [&](const Scalar& scalar) {
    if (buffer.rule.of_field(scalar.field).is_ignored()) return true;
    const u64 offset = scalar.position(index);
    const auto range = std::ranges::upper_bound(known, offset, {}, &ByteRange::end);
    return range != known.end() && range->begin <= offset &&
           offset + scalar.type.size <= range->end;
  });
}

}  // namespace

Excerpt::Excerpt(std::span<const ByteRange> ranges, const Generator& read) {
  std::vector<Part> made;
  u64 size = 0;
  for (const ByteRange& range : ranges) {
    made.push_back({range, size});
    size += range.end - range.begin;
  }
  Bytes bytes = allocate_bytes(size);
  for (const Part& part : made)
    read(part.begin, std::span(bytes).subspan(part.packed, part.end - part.begin));
  bytes_ = std::make_shared<Bytes>(std::move(bytes));
  parts_ = std::make_shared<std::vector<Part>>(std::move(made));
}

u64 Excerpt::index_of(std::size_t place, std::size_t element_size) const {
  if (!is_sample()) return place;
  const u64 packed = place * element_size;
  const Part& part = *std::prev(std::ranges::upper_bound(*parts_, packed, {}, &Part::packed));
  return (part.begin + packed - part.packed) / element_size;
}

std::span<const std::byte> Excerpt::element(u64 index, std::size_t element_size) const {
  return bytes_at(index * element_size, element_size);
}

std::span<const std::byte> Excerpt::bytes_at(u64 offset, std::size_t size) const {
  if (is_sample()) {
    const auto part = std::ranges::upper_bound(*parts_, offset, {}, &Part::end);
    if (part == parts_->end() || part->begin > offset) return {};
    offset += part->packed - part->begin;
  }
  if (offset + size > bytes_->size()) return {};
  return std::span(*bytes_).subspan(offset, size);
}

std::vector<Excerpt::Part> Excerpt::parts() const {
  return is_sample() ? *parts_ : std::vector<Part>{{{0, bytes_->size()}}};
}

Excerpt Excerpt::shared_with(const Excerpt& other) const {
  if (parts_ == other.parts_) return *this;
  const std::vector<Part> ours = parts();
  const std::vector<Part> theirs = other.parts();
  std::vector<ByteRange> both;
  for (auto a = ours.begin(), b = theirs.begin(); a != ours.end() && b != theirs.end();) {
    append_range(both, {std::max(a->begin, b->begin), std::min(a->end, b->end)});
    ++(a->end < b->end ? a : b);
  }
  return {both, [&](u64 offset, std::span<std::byte> part) {
            std::ranges::copy(bytes_at(offset, part.size()), part.begin());
          }};
}

std::vector<ByteRange> known_elements(const Buffer& buffer, std::span<const ByteRange> known) {
  const u64 size = buffer.type.size;
  std::vector<ByteRange> joined;
  for (const ByteRange& range : known) append_range(joined, range);

  std::vector<ByteRange> elements;
  if (buffer.type.record == nullptr) {
    for (const ByteRange& range : joined)
      append_range(elements, {round_up(range.begin, size), range.end / size * size});
    return elements;
  }
  for (const ByteRange& range : elements_touched(buffer, joined)) {
    for (u64 i = range.begin / size; i < range.end / size; ++i) {
      if (is_known_record(buffer, joined, i)) append_range(elements, {i * size, (i + 1) * size});
    }
  }
  return elements;
}

std::vector<ByteRange> elements_touched(const Buffer& buffer, std::span<const ByteRange> ranges) {
  const u64 size = buffer.type.size;
  std::vector<ByteRange> elements;
  for (const ByteRange& range : ranges)
    append_range(elements, {range.begin / size * size, round_up(range.end, size)});
  return elements;
}

}  // namespace lanewise
