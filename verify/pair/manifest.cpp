#include "verify/pair/manifest.hpp"

#include <algorithm>

#include "common/error.hpp"
#include "common/io/watch.hpp"
#include "common/lists.hpp"
#include "common/plan/case.hpp"
#include "common/text.hpp"
#include "verify/pair/reading.hpp"

namespace lanewise {
namespace {

namespace fs = std::filesystem;

constexpr i64 kFormat = 1;

fs::path manifest_path(const fs::path& what) {
  std::error_code ignored;
  return fs::is_directory(what, ignored) ? what / kManifestName : what;
}

// Before any fault in the manifest is met, and whether or not this run will open them.
void note_files_named(const Node& node, const Manifest& manifest, bool names_files = false) {
  if (names_files && node.is_text()) note_read(manifest.beside(node.text()));
  for (const Node& child : node.children) {
    note_files_named(child, manifest,
                     child.key == "file" || child.key == "expected" || child.key == "reference" ||
                         (names_files && node.kind == Node::Kind::list));
  }
}

// It becomes a folder's name under --save.
std::string read_name(const Node& root, const fs::path& path) {
  const Node* node = root.find("name");
  if (node == nullptr) return default_name(path);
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

void read_buffers(const Node& table, const NumberReader& numbers, Manifest& manifest) {
  for (const Node& node : table.table()) {
    manifest.buffers.push_back(read_buffer(node, manifest, numbers));
  }
  for (const Node& node : table.table()) {
    const Node* valid = node.find("valid");
    if (valid == nullptr) continue;
    const BufferSpec& counter = read_buffer_name(valid->text(), *valid, manifest);
    if (counter.role != Role::output || counter.type.is_float() || counter.type.record != nullptr ||
        !counter.valid.empty()) {
      valid->fail("it must name another output, of an integer type and with no 'valid' of its own");
    }
  }
}

// The params that decide a block's shape, directly or through others. They are not sizes.
std::set<std::string> shaping_params(const Manifest& manifest) {
  std::set<std::string> names;
  const auto add = [&](const std::vector<Expression>& numbers) {
    for (const Expression& number : numbers)
      names.insert(number.names().begin(), number.names().end());
  };
  for (const PassSpec& pass : manifest.passes) {
    for (const Api api : kApis) {
      if (pass.sides[api]) add(pass.sides[api]->block);
    }
  }
  for (std::size_t p = manifest.params.size(); p-- > 0;) {
    if (names.contains(manifest.params[p].name)) add(manifest.params[p].values);
  }
  return names;
}

}  // namespace

std::vector<u32> read_lanes(const Node& list) {
  std::vector<u32> lanes;
  for (const Node& node : list.one_or_more()) {
    const auto* width = node.kind == Node::Kind::scalar ? std::get_if<i64>(&node.value) : nullptr;
    if (width == nullptr || !is_subgroup_width(*width)) node.fail(kSubgroupWidths);
    add_once(lanes, static_cast<u32>(*width));
  }
  if (lanes.empty()) list.fail("the list is empty");
  return lanes;
}

bool is_derived(const ParamSpec& param, const Settings& chosen) {
  return find(chosen, param.name) == nullptr && !param.values[0].names().empty();
}

std::vector<const ParamSpec*> size_params(const Manifest& manifest, const Settings& chosen) {
  const std::set<std::string> shaping = shaping_params(manifest);
  std::vector<const ParamSpec*> sizes;
  for (const ParamSpec& param : manifest.params) {
    if (!is_derived(param, chosen) && !shaping.contains(param.name)) sizes.push_back(&param);
  }
  return sizes;
}

bool FillSpec::is_seeded() const {
  return kind >= Kind::random || std::ranges::any_of(fields, &FillSpec::is_seeded);
}

const BufferSpec* Manifest::buffer(std::string_view wanted) const {
  const auto found = std::ranges::find(buffers, wanted, &BufferSpec::name);
  return found == buffers.end() ? nullptr : &*found;
}

const ParamSpec* Manifest::param(std::string_view wanted) const {
  const auto found = std::ranges::find(params, wanted, &ParamSpec::name);
  return found == params.end() ? nullptr : &*found;
}

fs::path Manifest::beside(const std::string& relative) const {
  return path.parent_path() / relative;
}

std::string default_name(const fs::path& what) {
  std::error_code ignored;
  const fs::path folder = fs::absolute(manifest_path(what), ignored).parent_path();
  const std::string name = fs::weakly_canonical(folder, ignored).filename();
  return name.empty() ? "pair" : name;
}

Manifest read_manifest(const fs::path& what) {
  Manifest manifest{.path = manifest_path(what)};
  const Node root = read_toml(manifest.path);
  note_files_named(root, manifest);
  if (const Node* format = root.find("format");
      format != nullptr && format->value != Value(kFormat)) {
    if (format->is_text()) format->fail("it takes a number, with no quotes");
    format->fail(fmt::format("this lanewise reads format = {}; use a newer one", kFormat));
  }
  root.allow_keys(
      {"format", "name", "lanes", "reference", "params", "buffers", "pass", "limits", "answers"});
  manifest.name = read_name(root, manifest.path);

  if (const Node* lanes = root.find("lanes")) manifest.lanes = read_lanes(*lanes);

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
  manifest.limits = read_limits(root, numbers);
  if (const Node* answers = root.find("answers")) manifest.answers = read_path(*answers, manifest);
  if (const Node* reference = root.find("reference")) {
    for (const Node& word : reference->list()) manifest.reference.push_back(word.text());
    if (manifest.reference.empty()) reference->fail("the list is empty");
  }
  return manifest;
}

}  // namespace lanewise
