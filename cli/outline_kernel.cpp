#include <algorithm>

#include "cli/outline.hpp"
#include "cli/outline_declarations.hpp"
#include "common/text.hpp"
#include "cuda/frontend/inspect.hpp"
#include "cuda/frontend/launch_limits.hpp"
#include "cuda/frontend/objects.hpp"

namespace lanewise::cli {
namespace {

constexpr std::size_t kNone = std::string::npos;

// The numbers that a C++ type holds: one, or those of a vector such as uint3.
std::optional<std::pair<ElementType, u64>> numbers_in(const std::string& type) {
  static const std::map<std::string, std::string> kNames{{"bool", "u8"},
                                                         {"char", "i8"},
                                                         {"uchar", "u8"},
                                                         {"short", "i16"},
                                                         {"ushort", "u16"},
                                                         {"int", "i32"},
                                                         {"uint", "u32"},
                                                         {"unsigned", "u32"},
                                                         {"dim", "u32"},
                                                         {"long", "i64"},
                                                         {"longlong", "i64"},
                                                         {"ulong", "u64"},
                                                         {"ulonglong", "u64"},
                                                         {"size_t", "u64"},
                                                         {"float", "f32"},
                                                         {"double", "f64"},
                                                         {"half", "f16"},
                                                         {"__half", "f16"},
                                                         {"__nv_bfloat16", "bf16"},
                                                         {"nv_bfloat16", "bf16"},
                                                         {"__nv_fp8_e4m3", "f8e4m3"},
                                                         {"__nv_fp8_e5m2", "f8e5m2"},
                                                         {"int8_t", "i8"},
                                                         {"uint8_t", "u8"},
                                                         {"int16_t", "i16"},
                                                         {"uint16_t", "u16"},
                                                         {"int32_t", "i32"},
                                                         {"uint32_t", "u32"},
                                                         {"int64_t", "i64"},
                                                         {"uint64_t", "u64"}};
  std::vector<std::string> words = words_in(type.substr(0, type.find_first_of("<*")));
  const bool is_unsigned = std::erase(words, "unsigned") > 0;
  if (is_unsigned) words.emplace_back("unsigned");
  for (const std::string& word : words) {
    const bool is_vector = !kNames.contains(word) && word.back() >= '1' && word.back() <= '4';
    const auto known = kNames.find(is_vector ? word.substr(0, word.size() - 1) : word);
    if (known == kNames.end()) continue;
    ElementType number = *ElementType::named(known->second);
    if (is_unsigned) number.kind = ElementType::Kind::unsigned_integer;
    return std::pair(number, is_vector ? word.back() - '0' : 1);
  }
  return std::nullopt;
}

Operand operand_of(const cuda::Parameter& parameter, const std::string& type,
                   const std::string& name) {
  using enum cuda::Parameter::Kind;
  if (parameter.object != cuda::ObjectKind::none) {
    const bool is_surface = parameter.object == cuda::ObjectKind::surface;
    return {
        .kind = Operand::Kind::buffer,
        .name = name,
        .is_written = is_surface,
        .doubt = "a kernel names no format",
        .image = Operand::Image{TexelFormat::named("r32f"), parameter.axes, parameter.is_fetched}};
  }
  const auto numbers = numbers_in(type);
  const std::size_t star = type.find('*');
  if (parameter.kind == pointer || (parameter.size == 8 && star != kNone)) {
    const bool is_const = std::ranges::count(words_in(type.substr(0, star)), "const") > 0;
    const auto [element, components] = numbers.value_or(std::pair(ElementType{}, 1));
    Operand buffer{Operand::Kind::buffer, name, element, {}, components, true, !is_const};
    if (!numbers) buffer.doubt = fmt::format("the kernel has {}", trimmed(type));
    return buffer;
  }
  const bool fits = numbers && numbers->first.size * numbers->second == parameter.size;
  if (fits && numbers->second == 1) return {.name = name, .type = numbers->first};
  if (parameter.kind != unknown) {
    const auto kind = parameter.kind == floating ? ElementType::Kind::floating
                                                 : ElementType::Kind::unsigned_integer;
    return {.name = name, .type = {kind, parameter.size}};
  }
  // Of any other struct only the size and the alignment are known, so its members have no names.
  const ElementType word =
      fits ? numbers->first : ElementType{.size = std::min<std::size_t>(parameter.alignment, 8)};
  Operand whole{Operand::Kind::aggregate, name};
  for (std::size_t i = 0; i < parameter.size / word.size; ++i) {
    whole.members.push_back(
        {.name = fits ? fmt::format("{}_{}", name, "xyzw"[i]) : "", .type = word});
  }
  return whole;
}

// "ns::scan<float>" is declared as "scan".
std::string bare_name(const std::string& name) {
  const std::vector<std::string> words = words_in(name.substr(0, name.find_first_of("<(")));
  return words.empty() ? name : words.back();
}

std::vector<Operand> operands_of(const cuda::KernelSignature& kernel,
                                 const std::vector<Declaration>& declarations) {
  const auto declared = std::ranges::find_if(declarations, [&](const Declaration& other) {
    return other.name == bare_name(kernel.name) &&
           other.parameters.size() == kernel.parameters.size();
  });
  std::vector<Operand> operands;
  for (std::size_t i = 0; i < kernel.parameters.size(); ++i) {
    const std::string text = declared != declarations.end() ? declared->parameters[i] : "";
    const std::vector<std::string> words = words_in(text);
    const bool has_types = kernel.signature != kernel.symbol;
    operands.push_back(operand_of(kernel.parameters[i],
                                  has_types ? kernel.parameters[i].type : text,
                                  words.size() > 1 ? words.back() : fmt::format("arg{}", i + 1)));
  }
  return operands;
}

void add_launch(const cuda::CompiledKernel& kernel, const Declarations& declarations,
                Outline& outline) {
  const std::string_view ptx = kernel.ptx;
  const std::size_t start = std::min(ptx.find(".entry " + kernel.entry.symbol + "("), ptx.size());
  const std::string_view body = ptx.substr(start, ptx.find(".entry", start + 1) - start);
  outline.is_2d = body.find("%ctaid.y") != kNone;
  outline.block = kernel.entry.required_block;
  outline.most_threads = cuda::most_threads(kernel);
  // A launch bound is nearly always the block that the kernel was written for.
  if (kernel.entry.largest_block) outline.likely_threads = outline.most_threads;

  // ".extern .shared .align 16 .b8 name[];"
  for (const std::string& line : split(ptx, '\n')) {
    if (!trimmed(line).starts_with(".extern .shared")) continue;
    const std::vector<std::string> words = words_in(line);
    const std::vector<std::string> used = words_in(std::string(body));
    if (std::ranges::count(used, words.back()) == 0 && std::ranges::count(used, "call") == 0)
      continue;
    // Of an array of bytes, the real type is not known.
    const auto [type, components] =
        numbers_in(declarations.dynamic_shared).value_or(std::pair(ElementType{}, 1));
    outline.shared_bytes_a_thread = type.size == 1 ? ElementType{}.size : type.size * components;
  }
}

// Null if the source instantiates none of that name.
const cuda::KernelSignature* choose(const std::vector<cuda::KernelSignature>& entries,
                                    const std::string& wanted, const std::string& hint) {
  const auto found = std::ranges::find_if(entries, [&](const cuda::KernelSignature& entry) {
    return wanted.empty() ? entry.name.find(hint) != kNone
                          : entry.name.substr(0, entry.name.find('<')) == wanted;
  });
  if (found != entries.end()) return &*found;
  return wanted.empty() && !entries.empty() ? entries.data() : nullptr;
}

}  // namespace

Outline outline_kernel(const SourceFile& file, const std::string& hint) {
  Code code = file.code(file.path.extension() == ".ptx" ? Compiler::none : Compiler::built_in);
  code.entry = file.entry;
  const Declarations declarations = declarations_in(code);
  std::string name = !file.entry.empty()            ? file.entry
                     : declarations.kernels.empty() ? "kernel"
                                                    : declarations.kernels.front().name;
  Outline outline{.remark =
                      "its parameters were not read, since a template needs its <arguments>."};
  try {
    const cuda::Translation made = cuda::translate_without_gpu(code);
    const std::vector<cuda::KernelSignature> entries = cuda::ptx_entries(made.ptx);
    const cuda::KernelSignature* likely = choose(entries, file.entry, hint);
    if (likely != nullptr || !file.entry.empty()) {
      cuda::KernelSignature kernel =
          likely != nullptr
              ? *likely
              : cuda::find_entry(entries, made.symbol.empty() ? file.entry : made.symbol,
                                 code.source.name);
      cuda::find_needs(kernel, made.ptx);
      const bool is_overloaded =
          std::ranges::count(entries, kernel.name, &cuda::KernelSignature::name) > 1;
      if (likely != nullptr) name = is_overloaded ? kernel.signature : kernel.name;
      outline.operands = operands_of(kernel, declarations.kernels);
      code.entry = kernel.symbol;
      add_launch(cuda::kernel_in(made, code), declarations, outline);
      outline.remark = kernel.signature;
      if (likely != nullptr && entries.size() > 1)
        outline.remark += fmt::format(", one of {} kernels", entries.size());
    }
  } catch (const Unsupported& cause) {
    outline.remark = fmt::format("its parameters were not read, since {}.", cause.what());
  }
  outline.keys.emplace_back("kernel", name);
  return outline;
}

}  // namespace lanewise::cli
