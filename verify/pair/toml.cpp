#include "verify/pair/toml.hpp"

// Header-only, so that the program needs no further shared library. Its assertions can be reached
// by malformed input, which must end in a message instead.
#define TOML_HEADER_ONLY 1
#define TOML_ENABLE_FORMATTERS 0
#define TOML_MAX_NESTED_VALUES 32
#undef NDEBUG
#define TOML_ASSERT(condition) static_cast<void>(0)
#include <toml++/toml.h>

#include <algorithm>

#include "common/error.hpp"
#include "common/io/files.hpp"
#include "common/text.hpp"

namespace lanewise {
namespace {

constexpr std::size_t kMaxBytes = std::size_t{64} << 10;
constexpr std::size_t kMaxDepth = 16;

Value scalar_of(const toml::node& from, const Node& node) {
  if (const auto* whole = from.as_integer()) return whole->get();
  if (const auto* real = from.as_floating_point()) return real->get();
  if (const auto* flag = from.as_boolean()) return flag->get();
  if (!from.is_string()) node.fail("a date or a time has no meaning here");
  const std::string& text = from.as_string()->get();
  if (text.find('\0') != std::string::npos) node.fail("it holds a NUL character");
  return text;
}

Node convert(const toml::node& from, const std::string& file, const std::string& path,
             std::size_t depth) {
  Node node{.place = path.empty() ? file
                                  : fmt::format("{}:{}: {}", file, from.source().begin.line, path)};
  if (depth > kMaxDepth) node.fail(fmt::format("it is nested more than {} deep", kMaxDepth));
  if (const auto* table = from.as_table()) {
    node.kind = Node::Kind::table;
    std::vector<const toml::key*> keys;
    for (const auto& entry : *table) keys.push_back(&entry.first);
    std::ranges::sort(keys, [](auto* a, auto* b) { return a->source().begin < b->source().begin; });
    for (const toml::key* key : keys) {
      const std::string inner =
          fmt::format("{}{}{:.40}", path, path.empty() ? "" : ".", key->str());
      node.children.push_back(convert(*table->get(key->str()), file, inner, depth + 1));
      node.children.back().key = key->str();
    }
  } else if (const auto* array = from.as_array()) {
    node.kind = Node::Kind::list;
    for (const toml::node& item : *array)
      node.children.push_back(convert(item, file, path, depth + 1));
  } else {
    node.value = scalar_of(from, node);
  }
  return node;
}

}  // namespace

bool Node::is_text() const { return std::holds_alternative<std::string>(value); }

const std::string& Node::text() const {
  if (!is_text()) fail("text in quotes is needed");
  return std::get<std::string>(value);
}

bool Node::flag() const {
  if (!std::holds_alternative<bool>(value)) fail("true or false is needed, without quotes");
  return std::get<bool>(value);
}

const std::vector<Node>& Node::list() const {
  if (kind != Kind::list) fail("a list is needed: [a, b]");
  return children;
}

const std::vector<Node>& Node::table() const {
  if (kind != Kind::table) fail("a table is needed: { key = value }");
  return children;
}

std::vector<Node> Node::one_or_more() const {
  return kind == Kind::list ? children : std::vector{*this};
}

void Node::allow_keys(const std::vector<std::string>& known) const {
  for (const Node& entry : table()) {
    if (std::ranges::count(known, entry.key) > 0) continue;
    entry.fail(fmt::format("unknown key{}; here there are: {}", suggestion(entry.key, known),
                           join(known)));
  }
}

const Node* Node::find(std::string_view name) const {
  const auto found = std::ranges::find(table(), name, &Node::key);
  return found == children.end() ? nullptr : &*found;
}

const Node& Node::at(std::string_view name) const {
  const Node* found = find(name);
  if (found == nullptr) fail(fmt::format("'{}' is missing", name));
  return *found;
}

void Node::fail(std::string_view cause) const { throw InputError("{}: {}", place, cause); }

Node read_toml(const std::filesystem::path& path) {
  const std::string text = read_text_file(path, kMaxBytes);
  try {
    return convert(toml::parse(text), path.string(), "", 0);
  } catch (const toml::parse_error& error) {
    throw InputError("{}:{}: it is not valid TOML: {}", path.string(), error.source().begin.line,
                     error.description());
  }
}

std::string toml_string(std::string_view text) {
  std::string quoted = "\"";
  for (const char letter : text) {
    const bool is_plain =
        static_cast<unsigned char>(letter) >= ' ' && letter != '"' && letter != '\\';
    quoted += is_plain ? std::string(1, letter)
                       : fmt::format("\\u{:04x}", static_cast<unsigned char>(letter));
  }
  return quoted + '"';
}

}  // namespace lanewise
