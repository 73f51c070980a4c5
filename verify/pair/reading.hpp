#pragma once

// What the readers of a manifest's sections share.

#include "verify/pair/manifest.hpp"
#include "verify/pair/toml.hpp"

namespace lanewise {

// Reads numbers that may use the names known so far.
struct NumberReader {
  std::vector<std::string> names{"subgroup_size"};

  [[nodiscard]] Expression parse(std::string text, const Node& node) const;
  [[nodiscard]] Expression read(const Node& node) const;
  [[nodiscard]] std::optional<Expression> read(const Node& table, std::string_view key) const;
  [[nodiscard]] std::vector<Expression> read_each(const Node& node) const;
  [[nodiscard]] Template read_template(const Node& node) const;

  // Refuses a name that an expression could not use, or that is taken.
  void declare(const std::string& name, const Node& node);
};

ElementType read_type(const std::string& name, const Node& node);

// The table `limits` of `root`, if it has one.
std::map<std::string, Expression> read_limits(const Node& root, const NumberReader& numbers);

// A file or folder that must exist.
std::filesystem::path read_path(const Node& node, const Manifest& manifest);

// The buffer that `name` refers to.
const BufferSpec& read_buffer_name(const std::string& name, const Node& node,
                                   const Manifest& manifest);

// For the table of a buffer that has the key `image`.
void read_image(const Node& table, const NumberReader& numbers, BufferSpec& buffer);
BufferSpec read_buffer(const Node& node, const Manifest& manifest, const NumberReader& numbers);

// `manifest` holds the buffers already.
PassSpec read_pass(const Node& node, const Manifest& manifest, NumberReader numbers);

}  // namespace lanewise
