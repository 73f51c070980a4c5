#include "verify/pair/reading.hpp"

#include <algorithm>

#include "common/error.hpp"
#include "common/text.hpp"

namespace lanewise {
namespace {

// Braces around anything else, such as an initialiser in a define, are only text.
bool is_expression_of_names(const std::string& text) {
  try {
    return !Expression(text, "").names().empty();
  } catch (const InputError&) {
    return false;
  }
}

std::string number_text(const Node& node) {
  if (node.kind != Node::Kind::scalar) node.fail("a number, or an expression in quotes, is needed");
  if (const auto* flag = std::get_if<bool>(&node.value)) return *flag ? "1" : "0";
  return literal(node.value);
}

}  // namespace

Expression NumberReader::parse(std::string text, const Node& node) const {
  Expression expression(std::move(text), node.place);
  for (const std::string& name : expression.names()) {
    if (std::ranges::count(names, name) > 0) continue;
    expression.fail(fmt::format("uses the unknown name '{}'{}; here there are: {}", name,
                                suggestion(name, names), join(names)));
  }
  return expression;
}

Expression NumberReader::read(const Node& node) const { return parse(number_text(node), node); }

std::optional<Expression> NumberReader::read(const Node& table, std::string_view key) const {
  const Node* node = table.find(key);
  return node == nullptr ? std::nullopt : std::optional(read(*node));
}

std::vector<Expression> NumberReader::read_each(const Node& node) const {
  std::vector<Expression> all;
  for (const Node& item : node.one_or_more()) all.push_back(read(item));
  if (all.empty()) node.fail("the list is empty");
  return all;
}

Template NumberReader::read_template(const Node& node) const {
  const std::string text = number_text(node);
  if (text.find('\n') != std::string::npos) node.fail("it must be one line");
  Template made;
  std::size_t copied = 0;
  for (auto open = text.find('{'); open != std::string::npos; open = text.find('{', open + 1)) {
    const std::size_t close = text.find('}', open);
    if (close == std::string::npos) break;
    const std::string inner = text.substr(open + 1, close - open - 1);
    if (!is_expression_of_names(inner)) continue;
    made.parts.emplace_back(text.substr(copied, open - copied));
    made.parts.emplace_back(parse(inner, node));
    copied = close + 1;
  }
  made.parts.emplace_back(text.substr(copied));
  return made;
}

void NumberReader::declare(const std::string& name, const Node& node) {
  if (!is_identifier(name)) node.fail("a name takes letters, digits and '_', and no digit first");
  if (is_reserved(name) || std::ranges::count(names, name) > 0) {
    node.fail(fmt::format("'{}' already has a meaning; choose another name", name));
  }
  names.push_back(name);
}

std::map<std::string, Expression> read_limits(const Node& root, const NumberReader& numbers) {
  std::map<std::string, Expression> limits;
  const Node* table = root.find("limits");
  if (table == nullptr) return limits;
  table->allow_keys({kCostNames.begin(), kCostNames.end()});
  for (const Node& node : table->table()) limits.emplace(node.key, numbers.read(node));
  return limits;
}

ElementType read_type(const std::string& name, const Node& node) {
  if (const auto type = ElementType::named(name)) return *type;
  std::vector<std::string> known;
  for (const ElementType& type : ElementType::all()) known.push_back(type.name());
  node.fail(fmt::format("'{}' is not a type; there are: {}", name, join(known)));
}

std::filesystem::path read_path(const Node& node, const Manifest& manifest) {
  std::filesystem::path path = manifest.beside(node.text());
  std::error_code ignored;
  if (!std::filesystem::exists(path, ignored)) {
    node.fail(fmt::format("there is no {}; paths start at the manifest's folder, and use '/'",
                          path.string()));
  }
  return path;
}

const BufferSpec& read_buffer_name(const std::string& name, const Node& node,
                                   const Manifest& manifest) {
  if (const BufferSpec* buffer = manifest.buffer(name)) return *buffer;
  if (manifest.param(name) != nullptr) {
    node.fail(fmt::format("'{0}' is a param, not a buffer; a scalar is written \"u32:{0}\"", name));
  }
  std::vector<std::string> known;
  known.reserve(manifest.buffers.size());
  for (const BufferSpec& buffer : manifest.buffers) known.push_back(buffer.name);
  node.fail(fmt::format("there is no buffer '{}'{}; there are: {}", name, suggestion(name, known),
                        join(known)));
}

}  // namespace lanewise
