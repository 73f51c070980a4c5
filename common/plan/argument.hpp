#pragma once

#include <compare>
#include <cstring>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "common/data/element.hpp"

namespace lanewise {

// Where a shader declares a buffer.
struct Slot {
  u32 set = 0;
  u32 binding = 0;

  auto operator<=>(const Slot&) const = default;  // NOLINT(modernize-use-nullptr): a false alarm
};

// A matrix, stored by rows, that Hopper's bulk copy engine moves in boxes. In shared memory a box
// has rows of `kRowBytes`, swizzled.
struct TensorBoxes {
  static constexpr u32 kRowBytes = 128;
  static constexpr std::size_t kMapBytes = 128;

  u32 rows = 0;
  u32 columns = 0;
  u32 element_bytes = 0;
  u32 box_rows = 0;
};

struct Pointer {
  std::string buffer;                // empty for a null pointer
  std::size_t offset = 0;            // in bytes
  std::optional<Slot> slot;          // in place of the shader's next binding
  bool by_address = false;           // a shader gets it as a 64-bit scalar
  std::optional<TensorBoxes> boxes;  // a kernel gets a tensor map of it
};

struct Argument;

// A struct passed by value. For a shader, a uniform block or a run of push constants.
struct Aggregate {
  std::vector<Argument> members;
};

// A kernel parameter. For a shader, the buffers take its bindings in order, and the scalars its
// push constants.
struct Argument {
  std::variant<Pointer, Element, Aggregate> value;

  // Implicit, so that a list of arguments reads like the call.
  Argument(const char* buffer) : value(Pointer{buffer}) {}
  Argument(std::string buffer) : value(Pointer{std::move(buffer)}) {}
  Argument(Element scalar) : value(scalar) {}

  template <class T>
  requires std::is_arithmetic_v<T> Argument(T scalar) : value(Element{ElementType::of<T>()}) {
    std::memcpy(&std::get<Element>(value).bits, &scalar, sizeof scalar);
  }

  explicit Argument(Pointer pointer) : value(std::move(pointer)) {}
  explicit Argument(Aggregate members) : value(std::move(members)) {}
};

// The pointers and scalars of `args` in order, with each struct's members in its place.
std::vector<Argument> flattened(const std::vector<Argument>& args);

}  // namespace lanewise
