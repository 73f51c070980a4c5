#pragma once

#include <memory>
#include <span>
#include <vector>

#include "common/backend/backend.hpp"

namespace lanewise {

// A version of a buffer: all of it, or the elements that a sample of blocks made known, packed
// together. So a sample of a huge buffer is small.
class Excerpt {
 public:
  Excerpt() = default;
  explicit Excerpt(Data whole) : bytes_(std::move(whole)) {}
  // `read(offset, part)` fills in each of the `ranges`, which are in order and do not overlap.
  Excerpt(std::span<const ByteRange> ranges, const Generator& read);

  [[nodiscard]] const Data& data() const { return bytes_; }
  [[nodiscard]] bool is_sample() const { return parts_ != nullptr; }

  // Where in the buffer the element lies that is at `place` here.
  [[nodiscard]] u64 index_of(std::size_t place, std::size_t element_size) const;
  // By its index in the buffer; empty if it is not here.
  [[nodiscard]] std::span<const std::byte> element(u64 index, std::size_t element_size) const;

  // The part of this that `other` has too. Two whole versions are left as they are.
  [[nodiscard]] Excerpt shared_with(const Excerpt& other) const;

 private:
  struct Part : ByteRange {
    u64 packed = 0;  // where it begins in `bytes_`
  };

  [[nodiscard]] std::vector<Part> parts() const;
  [[nodiscard]] std::span<const std::byte> bytes_at(u64 offset, std::size_t size) const;

  Data bytes_;
  std::shared_ptr<const std::vector<Part>> parts_;
};

// The elements that lie wholly within `known`, a record's padding and ignored fields aside.
std::vector<ByteRange> known_elements(const Buffer& buffer, std::span<const ByteRange> known);

// Those that have a byte in `ranges`.
std::vector<ByteRange> elements_touched(const Buffer& buffer, std::span<const ByteRange> ranges);

}  // namespace lanewise
