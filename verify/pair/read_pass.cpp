#include <algorithm>
#include <limits>

#include "common/error.hpp"
#include "common/plan/macros.hpp"
#include "common/text.hpp"
#include "verify/pair/reading.hpp"

namespace lanewise {
namespace {

std::optional<u32> parse_index(std::string_view text) {
  const auto number = parse_integer(text);
  if (!number || *number < 0 || *number > std::numeric_limits<i32>::max()) return std::nullopt;
  return static_cast<u32>(*number);
}

// "1.0" is set 1, binding 0.
Slot read_slot(std::string_view text, const Node& node) {
  const std::size_t dot = text.find('.');
  const auto set = parse_index(text.substr(0, dot));
  const auto binding = parse_index(text.substr(dot + 1));
  if (dot == std::string_view::npos || !set || !binding) {
    node.fail(fmt::format("'@{}' is not of the form @SET.BINDING", text));
  }
  return {*set, *binding};
}

class PassReader {
 public:
  PassReader(const Node& pass, const Manifest& manifest, NumberReader numbers)
      : pass_(pass), manifest_(manifest), numbers_(std::move(numbers)) {}

  PassSpec read() {
    pass_.allow_keys({"cuda", "glsl", "grid", "block", "args", "repeat"});
    PassSpec pass;
    if (const Node* repeat = pass_.find("repeat")) read_repeat(*repeat, pass);
    if (const Node* side = pass_.find("cuda")) pass.sides.cuda = read_cuda(*side);
    if (const Node* side = pass_.find("glsl")) pass.sides.vulkan = read_glsl(*side);
    if (!pass.sides.cuda && !pass.sides.vulkan) pass_.fail("it needs 'cuda', 'glsl' or both");
    return pass;
  }

 private:
  void read_repeat(const Node& node, PassSpec& pass) {
    node.allow_keys({"count", "index", "swap"});
    pass.repeats = numbers_.read(node.at("count"));
    if (const Node* index = node.find("index")) {
      pass.index = index->text();
      numbers_.declare(pass.index, *index);
    }
    const Node* swap = node.find("swap");
    if (swap == nullptr) return;
    const bool several = !swap->list().empty() && !swap->list()[0].is_text();
    for (const Node& two : several ? swap->list() : std::vector{*swap}) {
      if (two.list().size() != 2) two.fail("it takes two buffers, or a list of such lists");
      for (const std::size_t i : {0, 1}) {
        const BufferSpec& buffer = read_buffer_name(two.list()[i].text(), two, manifest_);
        if (!pass.swaps.emplace(buffer.name, two.list()[1 - i].text()).second) {
          two.fail(fmt::format("it names '{}' twice", buffer.name));
        }
      }
    }
  }

  [[nodiscard]] LaunchSpec read_cuda(const Node& side) const {
    LaunchSpec launch =
        read_side(side, {"kernel", "options", "shared_bytes", "compiler", "constants"}, ".ptx");
    launch.kernel = numbers_.read_template(side.at("kernel"));
    launch.shared_bytes = numbers_.read(side, "shared_bytes");
    if (const Node* constants = side.find("constants")) {
      for (const Node& node : constants->table()) {
        if (!node.is_text()) node.fail("it takes the name of the buffer to copy to the variable");
        launch.symbols[node.key] = read_buffer_name(node.text(), node, manifest_).name;
      }
    }
    if (const Node* options = side.find("options")) {
      for (const Node& option : options->one_or_more()) launch.options.push_back(option.text());
    }
    if (const Node* compiler = side.find("compiler")) {
      if (compiler->text() == "nvcc") launch.compiler = Compiler::nvcc;
      if (compiler->text() != "nvcc" && compiler->text() != "nvrtc") {
        compiler->fail(R"(it takes "nvrtc" or "nvcc")");
      }
    }
    return launch;
  }

  [[nodiscard]] LaunchSpec read_glsl(const Node& side) const {
    LaunchSpec launch = read_side(
        side,
        {"constants", "push", "push_default", "subgroup_size", "full_subgroups", "target", "entry"},
        ".spv");
    if (const Node* entry = side.find("entry")) launch.entry_point = entry->text();
    launch.push_default = numbers_.read(side, "push_default");
    launch.subgroup_size = numbers_.read(side, "subgroup_size");
    if (const Node* full = side.find("full_subgroups")) launch.full_subgroups = full->flag();
    if (const Node* target = side.find("target")) launch.vulkan_minor = read_target(*target);
    if (const Node* constants = side.find("constants")) {
      for (const Node& node : constants->table()) {
        const auto id = parse_index(node.key);
        if (!id) node.fail("the key is the number in the shader's constant_id");
        launch.constants.emplace(*id, numbers_.read(node));
      }
    }
    if (const Node* push = side.find("push")) {
      read_push(*push, "", launch);
      // The pass's scalars are then the kernel's alone.
      if (side.find("args") == nullptr) {
        std::erase_if(launch.args,
                      [](auto& arg) { return arg.kind == ArgumentSpec::Kind::scalar; });
      }
    }
    return launch;
  }

  static u32 read_target(const Node& node) {
    for (u32 minor = 0; minor <= 3; ++minor) {
      if (node.text() == fmt::format("vulkan1.{}", minor)) return minor;
    }
    node.fail(R"(it takes "vulkan1.0" to "vulkan1.3")");
  }

  // To TOML, `scale.x = 1` is a table.
  void read_push(const Node& table, const std::string& prefix, LaunchSpec& launch) const {
    for (const Node& node : table.table()) {
      if (node.kind == Node::Kind::table) {
        read_push(node, prefix + node.key + ".", launch);
      } else {
        launch.push.emplace(prefix + node.key, numbers_.read(node));
      }
    }
  }

  [[nodiscard]] LaunchSpec read_side(const Node& side, std::vector<std::string> keys,
                                     std::string_view compiled_extension) const {
    keys.insert(keys.begin(), {"file", "grid", "block", "args", "defines", "include", "preamble"});
    side.allow_keys(keys);
    LaunchSpec launch{.file = read_path(side.at("file"), manifest_),
                      .grid = read_extents(own_or_shared(side, "grid")),
                      .block = read_extents(own_or_shared(side, "block")),
                      .args = read_arguments(own_or_shared(side, "args"))};
    if (launch.file.extension() == compiled_extension) {
      launch.compiler = Compiler::none;
      for (const char* key : {"defines", "include", "preamble", "options", "compiler", "target"}) {
        if (const Node* node = side.find(key))
          node->fail("the file is compiled already; remove this");
      }
    }
    if (const Node* include = side.find("include")) {
      for (const Node& node : include->one_or_more()) {
        launch.include.push_back(read_path(node, manifest_));
      }
    }
    if (const Node* preamble = side.find("preamble"))
      launch.preamble = read_path(*preamble, manifest_);
    if (const Node* defines = side.find("defines")) {
      for (const Node& node : defines->table()) {
        if (!is_macro_head(node.key))
          node.fail(R"x(it is not a macro's name, such as N or "TWICE(v)")x");
        launch.defines[node.key] = numbers_.read_template(node);
      }
    }
    return launch;
  }

  [[nodiscard]] const Node& own_or_shared(const Node& side, std::string_view key) const {
    const Node* own = side.find(key);
    return own != nullptr ? *own : pass_.at(key);
  }

  [[nodiscard]] std::vector<Expression> read_extents(const Node& node) const {
    if (node.one_or_more().size() > 3) node.fail("it takes one to three numbers");
    return numbers_.read_each(node);
  }

  [[nodiscard]] std::vector<ArgumentSpec> read_arguments(const Node& node) const {
    std::vector<ArgumentSpec> all;
    for (const Node& item : node.list()) all.push_back(read_argument(item));
    return all;
  }

  [[nodiscard]] ArgumentSpec read_argument(const Node& node) const {
    if (node.kind == Node::Kind::list) {
      if (node.list().empty()) node.fail("a struct needs at least one member");
      return {.kind = ArgumentSpec::Kind::list, .members = read_arguments(node)};
    }
    if (!node.is_text()) node.fail(R"(a scalar needs its type, as in "u32:5" or "f32:0.5")");
    const std::string& text = node.text();
    const std::size_t colon = text.find(':');
    if (colon == std::string::npos) return read_pointer(text, node);
    const std::string prefix(trimmed(text.substr(0, colon)));
    if (prefix != "addr") {
      return {.kind = ArgumentSpec::Kind::scalar,
              .type = read_type(prefix, node),
              .number = numbers_.parse(text.substr(colon + 1), node)};
    }
    ArgumentSpec address = read_pointer(text.substr(colon + 1), node);
    if (address.pointer.slot) node.fail("an address takes no binding; remove the '@'");
    address.pointer.by_address = true;
    return address;
  }

  // NAME[+OFFSET][@SET.BINDING]
  [[nodiscard]] ArgumentSpec read_pointer(std::string_view text, const Node& node) const {
    ArgumentSpec argument;
    if (const std::size_t at = text.find('@'); at != std::string_view::npos) {
      argument.pointer.slot = read_slot(trimmed(text.substr(at + 1)), node);
      text = text.substr(0, at);
    }
    if (trimmed(text) == "null") return argument;
    const std::size_t plus = text.find('+');
    const std::string name(trimmed(text.substr(0, plus)));
    argument.pointer.buffer = read_buffer_name(name, node, manifest_).name;
    if (plus != std::string_view::npos) {
      argument.number = numbers_.parse(std::string(text.substr(plus + 1)), node);
    }
    return argument;
  }

  const Node& pass_;
  const Manifest& manifest_;
  NumberReader numbers_;
};

}  // namespace

PassSpec read_pass(const Node& node, const Manifest& manifest, NumberReader numbers) {
  return PassReader(node, manifest, std::move(numbers)).read();
}

}  // namespace lanewise
