#include "common/pair/manifest.hpp"

#include <algorithm>

#include "common/error.hpp"
#include "common/pair/reading.hpp"
#include "common/text.hpp"

namespace lanewise {
namespace {

namespace fs = std::filesystem;

constexpr i64 kFormat = 1;

bool read_flag(const Node& table, std::string_view key) {
  const Node* node = table.find(key);
  return node != nullptr && node->flag();
}

// It becomes a folder's name under --save.
std::string read_name(const Node& root, const fs::path& path) {
  const Node* node = root.find("name");
  if (node == nullptr) {
    const std::string folder = fs::canonical(fs::absolute(path).parent_path()).filename();
    return folder.empty() ? "pair" : folder;
  }
  const std::string& name = node->text();
  if (name.empty() || name.starts_with('.') || name.find_first_of("/\n") != std::string::npos) {
    node->fail("it must do as a folder's name: one line, with no '/' and no '.' first");
  }
  return name;
}

ParamSpec read_param(const Node& node, const NumberReader& numbers) {
  if (node.kind != Node::Kind::table) return {node.key, numbers.read_each(node)};
  node.allow_keys({"value", "min", "max", "multiple_of"});
  return {node.key, numbers.read_each(node.at("value")), numbers.read(node, "min"),
          numbers.read(node, "max"), numbers.read(node, "multiple_of")};
}

FillSpec read_fill(const Node& node, const NumberReader& numbers) {
  using enum FillSpec::Kind;
  if (!node.is_text()) return {constant, {numbers.read(node)}};
  const std::string& word = node.text();
  if (word == "zeros") return {constant, {numbers.parse("0", node)}};
  if (word == "iota") return {iota};
  if (word == "random") return {random};
  if (word == "special") return {special};
  if (is_identifier(word) && !is_reserved(word) && std::ranges::count(numbers.names, word) == 0) {
    const std::vector<std::string> known{"zeros", "iota", "random", "special"};
    node.fail(fmt::format("'{}' is not a fill{}; it takes {} or a number", word,
                          suggestion(word, known), join(known)));
  }
  return {constant, {numbers.read(node)}};
}

CompareSpec read_compare(const Node& node, const NumberReader& numbers) {
  constexpr const char* kForms =
      R"(it takes "exact", "permutation", { ulp = 2 } or { rtol = 1e-5, atol = 0 })";
  if (node.kind != Node::Kind::table) {
    if (!node.is_text() || (node.text() != "exact" && node.text() != "permutation")) {
      node.fail(kForms);
    }
    return {.permutation = node.text() == "permutation"};
  }
  node.allow_keys({"ulp", "rtol", "atol", "reason"});
  CompareSpec compare{.ulp = numbers.read(node, "ulp"),
                      .rtol = numbers.read(node, "rtol"),
                      .atol = numbers.read(node, "atol")};
  if (compare.ulp.has_value() == (compare.rtol || compare.atol)) node.fail(kForms);
  if (const Node* reason = node.find("reason")) compare.reason = reason->text();
  return compare;
}

void read_contents(const Node& node, const Manifest& manifest, const NumberReader& numbers,
                   BufferSpec& buffer) {
  if (const Node* fill = node.find("fill")) buffer.fill = read_fill(*fill, numbers);
  if (const Node* file = node.find("file")) buffer.file = read_path(*file, manifest);
  if (const Node* range = node.find("range")) {
    if (!buffer.fill || buffer.fill->kind < FillSpec::Kind::random) {
      range->fail(R"(it needs fill = "random" or "special")");
    }
    if (range->list().size() != 2) range->fail("it takes [lowest, highest]");
    buffer.fill->numbers = numbers.read_each(*range);
  }
  if (buffer.fill && buffer.file) node.fail("it has both 'fill' and 'file'; keep one");
  if (!buffer.count && !buffer.file) node.fail("'count' is missing");
  if (buffer.role == Role::input && !buffer.fill && !buffer.file) {
    node.fail("an input needs 'fill' or 'file'; if it is written, add output = true");
  }
}

BufferSpec read_buffer(const Node& node, const Manifest& manifest, const NumberReader& numbers) {
  node.allow_keys({"type", "count", "fill", "range", "file", "output", "scratch", "compare",
                   "expected", "valid", "width_dependent"});
  std::string plain = node.key;
  std::ranges::replace(plain, '-', '_');
  if (!is_identifier(plain) || plain == "null") {
    node.fail("a buffer's name takes letters, digits, '_' and '-', and cannot be 'null'");
  }
  BufferSpec buffer{.name = node.key,
                    .type = read_type(node.at("type").text(), node.at("type")),
                    .count = numbers.read(node, "count"),
                    .width_dependent = read_flag(node, "width_dependent")};
  if (read_flag(node, "output")) buffer.role = Role::output;
  if (read_flag(node, "scratch")) {
    if (buffer.role == Role::output) node.fail("it is both 'output' and 'scratch'; keep one");
    buffer.role = Role::scratch;
  }
  read_contents(node, manifest, numbers, buffer);

  for (const char* key : {"compare", "expected", "valid"}) {
    if (node.find(key) != nullptr && buffer.role != Role::output) {
      node.at(key).fail("only an output is compared; add output = true");
    }
  }
  if (const Node* compare = node.find("compare")) buffer.compare = read_compare(*compare, numbers);
  if (const Node* expected = node.find("expected"))
    buffer.expected = read_path(*expected, manifest);
  if (const Node* valid = node.find("valid")) buffer.valid = valid->text();
  return buffer;
}

void read_buffers(const Node& table, const NumberReader& numbers, Manifest& manifest) {
  for (const Node& node : table.table()) {
    manifest.buffers.push_back(read_buffer(node, manifest, numbers));
  }
  for (const Node& node : table.table()) {
    const Node* valid = node.find("valid");
    if (valid == nullptr) continue;
    const BufferSpec& counter = read_buffer_name(valid->text(), *valid, manifest);
    if (counter.role != Role::output || counter.type.is_float() || !counter.valid.empty()) {
      valid->fail("it must name another output, of an integer type and with no 'valid' of its own");
    }
  }
}

}  // namespace

const BufferSpec* Manifest::buffer(std::string_view wanted) const {
  const auto found = std::ranges::find(buffers, wanted, &BufferSpec::name);
  return found == buffers.end() ? nullptr : &*found;
}

const ParamSpec* Manifest::param(std::string_view wanted) const {
  const auto found = std::ranges::find(params, wanted, &ParamSpec::name);
  return found == params.end() ? nullptr : &*found;
}

std::vector<fs::path> Manifest::files() const {
  std::vector<fs::path> all{path};
  for (const BufferSpec& spec : buffers) {
    if (spec.file) all.push_back(*spec.file);
    if (spec.expected) all.push_back(*spec.expected);
  }
  for (const PassSpec& pass : passes) {
    for (const Api api : kApis) {
      if (pass.sides[api]) all.push_back(pass.sides[api]->file);
    }
  }
  for (const std::string& word : reference) all.push_back(beside(word));
  return all;
}

fs::path Manifest::beside(const std::string& relative) const {
  return path.parent_path() / relative;
}

Manifest read_manifest(const fs::path& what) {
  std::error_code ignored;
  Manifest manifest{.path = fs::is_directory(what, ignored) ? what / kManifestName : what};
  const Node root = read_toml(manifest.path);
  if (const Node* format = root.find("format");
      format != nullptr && format->value != Value(kFormat)) {
    format->fail(fmt::format("this lanewise reads format = {}; use a newer one", kFormat));
  }
  root.allow_keys({"format", "name", "reference", "params", "buffers", "pass"});
  manifest.name = read_name(root, manifest.path);

  NumberReader numbers;
  if (const Node* params = root.find("params")) {
    for (const Node& node : params->table()) {
      manifest.params.push_back(read_param(node, numbers));
      numbers.declare(node.key, node);
    }
  }
  read_buffers(root.at("buffers"), numbers, manifest);
  for (const Node& node : root.at("pass").one_or_more()) {
    manifest.passes.push_back(read_pass(node, manifest, numbers));
  }
  if (manifest.passes.empty()) root.fail("it needs at least one [[pass]]");
  if (const Node* reference = root.find("reference")) {
    for (const Node& word : reference->list()) manifest.reference.push_back(word.text());
    if (manifest.reference.empty()) reference->fail("the list is empty");
  }
  return manifest;
}

}  // namespace lanewise
