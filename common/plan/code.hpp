#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "common/io/cache.hpp"

namespace lanewise {

struct Source {
  std::string name;
  std::string text;
};

using Defines = std::map<std::string, std::string>;

constexpr std::size_t kMaxSourceBytes = std::size_t{64} << 20;

enum class Compiler {
  built_in,  // NVRTC or shaderc
  nvcc,
  none,  // the source is PTX or SPIR-V
};

// Everything that decides what a compiler makes of a kernel or shader.
struct Code {
  Source source;
  std::vector<Source> headers;  // named as `#include` spells them
  std::string entry;            // the kernel; for a shader, only a label
  Defines defines;
  Compiler compiler = Compiler::built_in;
  std::vector<std::string> options;  // for CUDA's compiler
  std::string entry_point;           // a shader's, unless it is `main` or a .spv's first
  std::uint32_t vulkan_minor = 2;    // the shader targets Vulkan 1.x

  // A user's code includes files from disk.
  std::vector<std::string> include_folders;
  std::optional<Source> preamble;  // read before the source, and after any `#version`

  // The paths that `#include "name"` could mean in `includer`, the likeliest first.
  [[nodiscard]] std::vector<std::filesystem::path> places_for(const std::string& name,
                                                              const std::string& includer) const;

  // Equal only for equal code, the files that it includes aside, so it serves as a cache key.
  [[nodiscard]] std::string fingerprint() const;

  // What `compile` makes of it, through the disk cache. `how` names the compiler and its settings.
  [[nodiscard]] std::string compiled(std::string_view how, const CacheMaker& compile) const;
};

struct EmbeddedFile {
  std::string_view path;  // from the repository's root
  std::string_view text;
};

// Every kernel, shader, header and text, as built into the binary.
std::span<const EmbeddedFile> embedded_files();
std::string_view embedded_text(const std::string& path);

// An embedded source, with the headers that it includes from the `include` folder beside it.
Code embedded_code(const std::string& path, std::string entry, Defines defines);

}  // namespace lanewise
