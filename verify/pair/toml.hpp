#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "common/plan/params.hpp"

namespace lanewise {

// A TOML value that knows where it was written. Asking it for what it is not throws an InputError
// with that place.
struct Node {
  enum class Kind { scalar, list, table };

  Kind kind = Kind::scalar;
  std::string key;
  std::string place;  // "pair.toml:7: buffers.x.count"
  Value value;
  std::vector<Node> children;  // in the order written

  [[nodiscard]] bool is_text() const;
  [[nodiscard]] const std::string& text() const;
  [[nodiscard]] bool flag() const;
  [[nodiscard]] const std::vector<Node>& list() const;
  [[nodiscard]] const std::vector<Node>& table() const;

  // The items of a list, or else the value itself.
  [[nodiscard]] std::vector<Node> one_or_more() const;

  // Refuses any other key in a table, and suggests the nearest.
  void allow_keys(const std::vector<std::string>& known) const;

  // Null if the table lacks the key.
  [[nodiscard]] const Node* find(std::string_view name) const;
  [[nodiscard]] const Node& at(std::string_view name) const;

  [[noreturn]] void fail(std::string_view cause) const;
};

Node read_toml(const std::filesystem::path& path);

// In quotes, with whatever needs it escaped.
std::string toml_string(std::string_view text);

}  // namespace lanewise
