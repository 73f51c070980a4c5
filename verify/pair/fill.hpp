#pragma once

#include "common/data/random.hpp"
#include "verify/pair/manifest.hpp"

namespace lanewise {

// Makes a buffer's first contents. Its numbers are checked on construction, before any memory is
// taken.
class Filler {
 public:
  Filler(const FillSpec& fill, ElementType type, const Settings& scope, RandomStream random);

  [[nodiscard]] Data make(std::size_t count) const;
  // Any part of the same bytes, as a Generator gives it.
  void operator()(u64 offset, std::span<std::byte> part) const;

 private:
  void write_all(std::size_t first, std::size_t count, std::byte* elements) const;
  void write(std::size_t index, std::byte* element) const;
  [[nodiscard]] u64 bits_at(std::size_t index) const;
  [[nodiscard]] u64 in_range(u64 bits) const;

  FillSpec::Kind kind_;
  ElementType type_;
  RandomStream random_;
  long double low_ = -1;
  long double high_ = 1;
  u64 lowest_integer_ = 0;
  u64 integers_ = 0;            // in the range; 0 for all 2^64
  std::vector<u64> notable_;    // the constant, or the values that "special" mixes in
  std::vector<Filler> fields_;  // of a record
};

}  // namespace lanewise
