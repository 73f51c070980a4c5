#include "verify/pair/fill.hpp"

#include <cmath>
#include <cstring>

#include "common/data/parallel.hpp"
#include "common/data/record.hpp"
#include "common/io/host_memory.hpp"

namespace lanewise {
namespace {

u64 top_bit(ElementType type) { return u64{1} << (8 * type.size - 1); }

std::vector<u64> special_values(ElementType type) {
  const u64 top = top_bit(type);
  if (!type.is_float()) return {0, 1, top - 1, top, top - 1 + top};
  const FloatFormat& format = type.format();
  std::vector<u64> values{format.quiet_nan()};
  // Zero, the smallest denormal, the largest number and infinity, with either sign.
  for (const u64 magnitude : {u64{0}, u64{1}, format.largest(), format.overflow()}) {
    values.push_back(magnitude);
    values.push_back(magnitude | top);
  }
  return values;
}

u64 twos_complement(long double whole) {
  return whole < 0 ? static_cast<u64>(static_cast<i64>(whole)) : static_cast<u64>(whole);
}

}  // namespace

Filler::Filler(const FillSpec& fill, ElementType type, const Settings& scope, RandomStream random)
    : kind_(fill.kind), is_whole_(fill.is_whole && type.is_float()), type_(type), random_(random) {
  if (type.record != nullptr) {
    for (std::size_t f = 0; f < fill.fields.size(); ++f) {
      const Field& field = type.record->fields[f];
      fields_.emplace_back(fill.fields[f], field.type, scope,
                           RandomStream(random[0].bits, field.name));
    }
    return;
  }
  if (kind_ == FillSpec::Kind::constant) {
    notable_ = {fill.numbers[0].as(type, scope).bits};
    return;
  }
  notable_ = special_values(type);
  if (!fill.numbers.empty()) {
    low_ = fill.numbers[0].as(type, scope).value();
    high_ = fill.numbers[1].as(type, scope).value();
    if (!std::isfinite(high_ - low_) || high_ < low_) {
      fill.numbers[1].fail("does not end a range; it takes [lowest, highest], both finite");
    }
    if (is_whole_ && (std::trunc(low_) != low_ || std::trunc(high_) != high_))
      fill.numbers[1].fail("ends a range of integers, so both ends must be whole");
  } else if (!type.is_float()) {
    const bool is_signed = type.kind == ElementType::Kind::signed_integer;
    low_ = is_signed ? -static_cast<long double>(top_bit(type)) : 0;
    high_ = low_ + (top_bit(type) - 1 + top_bit(type));
  }
  if (type.is_float()) return;
  lowest_integer_ = twos_complement(low_);
  integers_ = twos_complement(high_) - lowest_integer_ + 1;
}

Data Filler::make(std::size_t count) const {
  Bytes bytes = allocate_bytes(count * type_.size);
  parallel_ranges(count, std::size_t{1} << 18, [&](std::size_t begin, std::size_t end) {
    write_all(begin, end - begin, bytes.data() + begin * type_.size);
  });
  return std::make_shared<Bytes>(std::move(bytes));
}

void Filler::operator()(u64 offset, std::span<std::byte> part) const {
  Bytes element(type_.size);
  for (std::size_t done = 0; done < part.size();) {
    const std::size_t skipped = (offset + done) % type_.size;
    if (const std::size_t whole = (part.size() - done) / type_.size; skipped == 0 && whole > 0) {
      write_all((offset + done) / type_.size, whole, &part[done]);
      done += whole * type_.size;
      continue;
    }
    const std::size_t size = std::min(type_.size - skipped, part.size() - done);
    write((offset + done) / type_.size, element.data());
    std::memcpy(&part[done], &element[skipped], size);
    done += size;
  }
}

void Filler::write_all(std::size_t first, std::size_t count, std::byte* elements) const {
  const bool is_plain = kind_ == FillSpec::Kind::random && !pattern_ && !is_whole_;
  const auto as = [&]<class Number>(Number number) {
    for (std::size_t i = 0; i < count; ++i) {
      number =
          static_cast<Number>(is_plain ? in_range(random_[first + i].bits) : bits_at(first + i));
      std::memcpy(elements + i * sizeof number, &number, sizeof number);
    }
  };
  if (fields_.empty() && type_.size == sizeof(u32)) return as(u32{});
  if (fields_.empty() && type_.size == sizeof(std::uint16_t)) return as(std::uint16_t{});
  for (std::size_t i = 0; i < count; ++i) write(first + i, elements + i * type_.size);
}

// Each field is filled as a buffer of its own numbers would be.
void Filler::write(std::size_t index, std::byte* element) const {
  if (fields_.empty()) {
    const u64 bits = bits_at(index);
    std::memcpy(element, &bits, type_.size);
  }
  for (std::size_t f = 0; f < fields_.size(); ++f) {
    const Field& field = type_.record->fields[f];
    for (std::size_t i = 0; i < field.count(); ++i) {
      fields_[f].write(index * field.count() + i, element + field.offset + i * field.type.size);
    }
  }
}

u64 Filler::bits_at(std::size_t index) const {
  const u64 bits = pattern_ ? jittered(patterned_at(index), index) : drawn_at(index);
  return is_whole_ ? nearest(std::round(type_.format().decode(bits)) + 0) : bits;
}

u64 Filler::drawn_at(std::size_t index) const {
  constexpr u64 kTiedValues = 8;
  const u64 bits = random_[index].bits;
  switch (kind_) {
    case FillSpec::Kind::constant: return notable_[0];
    case FillSpec::Kind::iota: return type_.is_float() ? type_.format().encode(index) : index;
    case FillSpec::Kind::random: return in_range(bits);
    case FillSpec::Kind::special: break;
  }
  // A quarter are special and a quarter are tied. The choice has random bits of its own.
  const u64 choice = random_[~index].bits;
  if (choice % 4 == 0) return notable_[choice / 4 % notable_.size()];
  return in_range(choice % 4 == 1 ? random_[choice / 4 % kTiedValues].bits : bits);
}

inline u64 Filler::in_range(u64 bits) const {
  if (type_.is_float()) {
    // It is bits / 2^64. An unsigned number's conversion would branch on its top bit.
    const long double share = static_cast<i64>(bits ^ u64{1} << 63) * 0x1p-64L + 0.5L;
    return type_.format().encode(low_ + (high_ - low_) * share);
  }
  const u64 last = integers_ - 1;
  return lowest_integer_ + ((integers_ & last) == 0 ? bits & last : bits % integers_);
}

}  // namespace lanewise
