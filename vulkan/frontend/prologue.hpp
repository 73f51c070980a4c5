#pragma once

// What a host program puts before a shader's own text.

#include <array>
#include <optional>
#include <string>

#include "common/plan/code.hpp"

namespace lanewise::vulkan {

// What the composed text calls the preamble, in an `#include`.
constexpr std::string_view kPreambleName = "<preamble>";

// The specialization constants that give a local size to a shader that declares none. They are the
// last that glslang allows.
constexpr std::array<std::uint32_t, 3> kLocalSizeIds{2044, 2045, 2046};

struct VersionLine {
  int number = 0;       // 0 if there is none
  std::size_t end = 0;  // of the line, and of the comments that may come before it
};

VersionLine version_line(std::string_view text);

// The source, with its preamble and any local size after `#version`. Lines keep their numbers.
std::string composed_text(const Code& code, bool adds_local_size = false);

// Without its `#version`, which the composed text has.
Source preamble_of(const Code& code);

}  // namespace lanewise::vulkan
