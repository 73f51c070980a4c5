#pragma once

#include "common/data/random.hpp"
#include "common/plan/input_pattern.hpp"
#include "verify/pair/manifest.hpp"

namespace lanewise {

// The numbers that a random fill can give.
struct NumberRange {
  ElementType type;
  long double low = 0;
  long double high = 0;

  // The one of them that is nearest to `value`.
  [[nodiscard]] Element nearest(long double value) const;
};

// Makes a buffer's first contents. Its numbers are checked on construction, before any memory is
// taken.
class Filler {
 public:
  Filler(const FillSpec& fill, ElementType type, const Settings& scope, RandomStream random);

  // In patterns.cpp. Puts a pattern for `count` elements in place of the random values.
  void follow(const InputPattern& pattern, u64 count);
  // For each field of a record, or else for the buffer: nothing, unless it is random.
  [[nodiscard]] std::vector<std::optional<NumberRange>> random_ranges() const;

  [[nodiscard]] Data make(std::size_t count) const;
  // Any part of the same bytes, as a Generator gives it.
  void operator()(u64 offset, std::span<std::byte> part) const;

 private:
  void write_all(std::size_t first, std::size_t count, std::byte* elements) const;
  void write(std::size_t index, std::byte* element) const;
  [[nodiscard]] u64 bits_at(std::size_t index) const;
  [[nodiscard]] u64 drawn_at(std::size_t index) const;
  [[nodiscard]] u64 patterned_at(std::size_t index) const;
  [[nodiscard]] u64 jittered(u64 bits, std::size_t index) const;
  [[nodiscard]] u64 nearest(long double value) const;
  [[nodiscard]] u64 between(long double low, long double high, long double share) const;
  [[nodiscard]] u64 in_range(u64 bits) const;

  FillSpec::Kind kind_;
  bool is_whole_;
  ElementType type_;
  RandomStream random_;
  long double low_ = -1;
  long double high_ = 1;
  u64 lowest_integer_ = 0;
  u64 integers_ = 0;            // in the range; 0 for all 2^64
  std::vector<u64> notable_;    // the constant, or the values that "special" mixes in
  std::vector<Filler> fields_;  // of a record

  std::optional<InputPattern> pattern_;  // whose `first` and `end` count numbers
  u64 numbers_ = 0;
};

// "all zeros", "in rising order". `type` is the buffer's.
std::string describe(const InputPattern& pattern, ElementType type);

}  // namespace lanewise
