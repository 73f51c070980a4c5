// What a module says of its source: files, lines and the names of variables.

#include <algorithm>

#include "common/io/files.hpp"
#include "common/text.hpp"
#include "simulator/spirv/lowering.hpp"

namespace lanewise::sim::spirv {
namespace {

constexpr Word kDebugSource = 35;
constexpr Word kDebugSourceContinued = 102;
constexpr Word kDebugLine = 103;

bool is_debug_info(const vulkan::Module& module, const Source& at, Word which) {
  return at.op == spv::OpExtInst && at[1] == which &&
         module.definition(at[0]).text(0).starts_with("NonSemantic.Shader.DebugInfo.");
}

// Only a file that the compiler itself named is opened.
std::string text_of_header(const Code& code, const std::string& name) {
  const auto built_in = std::ranges::find(code.headers, name, &lanewise::Source::name);
  if (built_in != code.headers.end()) return built_in->text;
  try {
    return read_text_file(name, kMaxSourceBytes);
  } catch (const InputError&) {
    return "";
  }
}

// With each line where `#line` says that it is, since the module counts them so.
std::string renumbered(const std::string& text) {
  constexpr i64 kLastLine = 1 << 20;
  if (text.find("#line ") == std::string::npos) return text;
  std::vector<std::string> lines;
  std::size_t next = 0;
  for (std::string& line : split(text, '\n')) {
    if (trimmed(line).starts_with("#line ")) {
      const auto number = parse_integer(split(trimmed(trimmed(line).substr(5)), ' ').front());
      next =
          static_cast<std::size_t>(std::clamp<i64>(number.value_or(kLastLine), 1, kLastLine) - 1);
      continue;
    }
    lines.resize(std::max(lines.size(), next + 1));
    lines[next++] = std::move(line);
  }
  return join(lines, "\n");
}

}  // namespace

u32 Lowering::file_named_by(Id string, const Code& code) {
  if (files_.contains(string)) return files_[string];
  std::vector<SourceFile>& files = program_.files;
  const std::string name = module_.definition(string).text(0);
  const auto number =
      static_cast<u32>(std::ranges::find(files, name, &SourceFile::name) - files.begin());
  if (number == files.size())
    files.push_back({name, code.compiler == Compiler::none ? "" : text_of_header(code, name)});
  return files_[string] = number;
}

// File 0 is the main source.
void Lowering::read_sources(const Code& code) {
  const bool has_lines = std::ranges::any_of(module_.instructions(), [&](const Source& at) {
    return at.op == spv::OpLine || is_debug_info(module_, at, kDebugLine);
  });
  if (!has_lines) return show_disassembly(code.source.name);
  const bool is_compiled = code.compiler == Compiler::none;
  std::vector<SourceFile>& files = program_.files;
  if (!is_compiled) files = {{code.source.name, code.source.text}};

  u32 open = kNone;  // the file whose text the module is giving
  const auto go_on = [&](const std::string& text) {
    if (open != kNone) files[open].text += text;
  };
  const auto start = [&](Id string, const std::string& text) {
    const u32 file = file_named_by(string, code);
    open = is_compiled && files[file].text.empty() ? file : kNone;
    go_on(text);
  };
  const auto string = [&](Id id) { return module_.definition(id).text(0); };
  for (const Source& at : module_.instructions()) {
    if (at.op == spv::OpSource && at.size() > 2) start(at[2], at.text(3));
    if (at.op == spv::OpSourceContinued) go_on(at.text(0));
    if (at.op == spv::OpLine) file_named_by(at[0], code);
    if (is_debug_info(module_, at, kDebugSource)) start(at[2], at.size() > 3 ? string(at[3]) : "");
    if (is_debug_info(module_, at, kDebugSourceContinued)) go_on(string(at[2]));
  }
  if (files.empty()) files = {{code.source.name, ""}};
  for (SourceFile& file : files) file.text = renumbered(file.text);
}

// An instruction takes one line, but for the line breaks in its strings.
void Lowering::show_disassembly(const std::string& name) {
  const std::string& text =
      program_.files.emplace_back(SourceFile{name, module_.disassembly(), true}).text;
  u32 line = 1;
  bool is_in_string = false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (!is_in_string && text[i] != ';' && (i == 0 || text[i - 1] == '\n'))
      disassembled_lines_.push_back(line);
    if (is_in_string && text[i] == '\\') {
      ++i;
    } else if (text[i] == '"') {
      is_in_string = !is_in_string;
    }
    if (text[i] == '\n') ++line;
  }
  disassembled_lines_.resize(module_.instructions().size());
}

// Where the source is from this instruction on, if it says.
std::optional<Place> Lowering::line_in(const Source& at) const {
  const u32 caller = frames_.empty() ? 0 : frames_.back().call_place;
  if (!disassembled_lines_.empty())
    return Place{0, disassembled_lines_.at(&at - module_.instructions().data()), caller};
  if (at.op == spv::OpLine) return Place{files_.at(at[0]), at[1], caller};
  if (!is_debug_info(module_, at, kDebugLine)) return std::nullopt;
  return Place{files_.at(module_.definition(at[2])[2]), static_cast<u32>(shader_.number(at[3])),
               caller};
}

void Lowering::move_to(Place line) {
  const std::vector<Id>& blocks = blocks_on_line_[{line.file, line.line}];
  line.part = static_cast<u32>(std::ranges::find(blocks, frames_.back().block) - blocks.begin());
  build_.at(line);
}

// glslang copies each argument to a variable that it calls `param`. The user knows it by the
// parameter's name.
void Lowering::name_arguments() {
  for (const Source& call : module_.instructions()) {
    if (call.op != spv::OpFunctionCall) continue;
    std::size_t next = 1;
    for (const Source& at : module_.function(call[0]).body) {
      if (at.op == spv::OpLabel) break;
      if (at.op != spv::OpFunctionParameter) continue;
      const Id argument = call[next++];
      if (module_.name(argument) == "param") argument_names_[argument] = module_.name(at.result);
    }
  }
}

// One whose name was stripped goes by its number, as a disassembler shows it.
std::string Lowering::name_of(Id variable) const {
  const auto renamed = argument_names_.find(variable);
  const std::string name =
      renamed != argument_names_.end() ? renamed->second : module_.name(variable);
  return name.empty() ? fmt::format("%{}", variable) : name == "indexable" ? "an array" : name;
}

// A scalar by its name, and the parts of a vector or of a short array by theirs.
void Lowering::show_variable(const Pointer& changed) {
  constexpr std::string_view kComponents = "xyzw";
  if (changed.variable == 0 || module_.name(changed.variable).empty() ||
      argument_names_.contains(changed.variable))
    return;
  const Type& whole = type(type(module_.definition(changed.variable).type).element);
  const std::vector<Scalar>& kinds = scalars(whole.id);
  if (kinds.size() > kComponents.size() || whole.kind == Type::Kind::structure) return;
  // Through a parameter, the variable belongs to a caller.
  const auto owner = std::ranges::find_if(
      frames_, [&](const Frame& frame) { return frame.values.contains(changed.variable); });
  const Registers cells =
      (owner == frames_.end() ? globals_ : owner->values).at(changed.variable).pointer->cells;
  for (std::size_t i = 0; i < cells.size(); ++i) {
    if (std::ranges::count(changed.cells, cells[i]) == 0) continue;
    const std::string part = whole.is_scalar()                  ? ""
                             : whole.kind == Type::Kind::vector ? fmt::format(".{}", kComponents[i])
                                                                : fmt::format("[{}]", i);
    build_.show(name_of(changed.variable) + part, kinds[i], cells[i]);
  }
}

}  // namespace lanewise::sim::spirv
