#pragma once

// An element that is made of named numbers, such as a block of quantised weights and its scale.

#include "common/data/element.hpp"

namespace lanewise {

constexpr std::size_t kMaxRecordBytes = std::size_t{64} << 10;

struct Field {
  std::string name;
  ElementType type;
  std::optional<std::size_t> length;  // of an array
  std::size_t offset = 0;

  [[nodiscard]] std::size_t count() const { return length.value_or(1); }
  [[nodiscard]] std::size_t end() const { return offset + count() * type.size; }
  bool operator==(const Field&) const = default;
};

// One number of an element: all of it, or a part of a record.
struct Scalar {
  ElementType type;
  std::size_t stride = 0;  // the element's size
  std::size_t offset = 0;
  std::size_t field = 0;  // its position in the record
  std::string name;       // "d" or "qs[5]"; empty outside a record

  [[nodiscard]] std::size_t position(std::size_t element) const {
    return element * stride + offset;
  }
  [[nodiscard]] Element in(std::span<const std::byte> bytes, std::size_t element) const {
    return Element::at(type, bytes.subspan(position(element)), 0);
  }
};

struct Record {
  std::vector<Field> fields;
  std::size_t size = 0;
  std::vector<Scalar> scalars;

  // Null if there is none of that name.
  [[nodiscard]] const Field* field(std::string_view name) const;
};

// Equal fields give equal types. The record lasts as long as the process.
ElementType record_type(std::vector<Field> fields, std::size_t size);

// A number's name, or a record's fields as a manifest lists them.
std::string spelling_of(ElementType type);

// "y[3]", or "y[3].d" with a scalar's name.
std::string element_name(std::string_view buffer, i64 index, std::string_view scalar = "");

}  // namespace lanewise
