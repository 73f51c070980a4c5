#pragma once

#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace lanewise {

struct Source {
  std::string name;
  std::string text;
};

using Defines = std::map<std::string, std::string>;

// Everything that decides what a compiler makes of a kernel or shader.
struct Code {
  Source source;
  std::vector<Source> headers;  // named as `#include` spells them
  std::string entry;            // the kernel; for a shader, only a label
  Defines defines;

  // Equal only for equal code, so it serves as a cache key.
  [[nodiscard]] std::string fingerprint() const;
};

struct EmbeddedFile {
  std::string_view path;  // from the repository's root
  std::string_view text;
};

// Every kernel, shader and header, as built into the binary.
std::span<const EmbeddedFile> embedded_files();

// An embedded source, with the headers that it includes from the `include` folder beside it.
Code embedded_code(const std::string& path, std::string entry, Defines defines);

}  // namespace lanewise
