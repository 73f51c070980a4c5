#pragma once

#include <cstring>
#include <string_view>

#include "common/data/element.hpp"
#include "common/error.hpp"

namespace lanewise::runtime {

inline std::string_view part_of(std::string_view bytes, u64 offset, u64 size) {
  if (offset > bytes.size() || size > bytes.size() - offset)
    throw InputError("its device code is cut short or damaged");
  return bytes.substr(offset, size);
}

template <class T>
T read_at(std::string_view bytes, u64 offset) {
  T value;
  std::memcpy(&value, part_of(bytes, offset, sizeof value).data(), sizeof value);
  return value;
}

inline std::string_view text_at(std::string_view bytes, u64 offset) {
  bytes.remove_prefix(part_of(bytes, 0, offset).size());
  return bytes.substr(0, bytes.find('\0'));
}

}  // namespace lanewise::runtime
