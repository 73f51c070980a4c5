#include "cuda/frontend/ptx.hpp"

#include <cxxabi.h>

#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <memory>

#include "common/error.hpp"
#include "common/text.hpp"

namespace lanewise::cuda {
namespace {

using enum Parameter::Kind;

Parameter parameter_of(const ptx::Variable& declared) {
  Parameter parameter{.size = declared.size(),
                      .alignment = std::max<std::size_t>(declared.alignment, 1),
                      .type = declared.is_array ? "a struct" : std::string(declared.type)};
  if (declared.is_array) return parameter;
  if (declared.is_pointer) {
    parameter.kind = pointer;
  } else if (declared.type.starts_with('f')) {
    parameter.kind = floating;
  } else if (declared.type.starts_with('u') || declared.type.starts_with('s')) {
    parameter.kind = parameter.size == 8 ? pointer_or_integer : integer;
  }
  return parameter;
}

// Splits at the commas outside any brackets.
std::vector<std::string> split_types(std::string_view list) {
  std::vector<std::string> types(1);
  int depth = 0;
  for (const char letter : list) {
    if (letter == '<' || letter == '(') ++depth;
    if (letter == '>' || letter == ')') --depth;
    if (letter == ',' && depth == 0) {
      types.emplace_back();
    } else if (letter != ' ' || !types.back().empty()) {
      types.back() += letter;
    }
  }
  return types;
}

void refine(Parameter& parameter, const std::string& type) {
  parameter.type = type;
  if (type.ends_with('*') || type.ends_with("restrict")) parameter.kind = pointer;
  if (type == "float" || type == "double") parameter.kind = floating;
  if (type.ends_with(" int") || type == "int" || type.ends_with("long")) parameter.kind = integer;
}

// Without what no source spells: an anonymous namespace, or the one that nvcc puts a static in.
std::string demangled(const std::string& symbol) {
  constexpr std::string_view kAnonymous = "(anonymous namespace)::";
  if (!symbol.starts_with("_Z")) return symbol;
  const std::unique_ptr<char, decltype(&std::free)> text(
      abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr), std::free);
  if (!text) return symbol;
  std::string name = text.get();
  if (name.starts_with("_INTERNAL_")) name.erase(0, name.find("::") + 2);
  if (const auto at = name.find(kAnonymous); at != std::string::npos)
    name.erase(at, kAnonymous.size());
  return name;
}

void demangle(KernelSignature& entry) {
  constexpr std::string_view kReturnType = "void ";  // Only a template's name has it.
  entry.name = entry.signature = entry.symbol;
  std::string signature = demangled(entry.symbol);
  if (signature.starts_with(kReturnType)) signature.erase(0, kReturnType.size());
  std::size_t open = signature.size();
  for (int depth = 0; open-- > 0;) {
    depth += signature[open] == ')' ? 1 : signature[open] == '(' ? -1 : 0;
    if (depth == 0) break;
  }
  if (!signature.ends_with(')') || open == std::string::npos) return;
  entry.signature = signature;
  entry.name = signature.substr(0, open);
  const auto types = split_types(signature.substr(open + 1, signature.size() - open - 2));
  if (types.size() != entry.parameters.size()) return;
  for (std::size_t i = 0; i < types.size(); ++i) refine(entry.parameters[i], types[i]);
}

// So that `unsigned` meets `unsigned int`, and `128` meets `128u`.
std::vector<std::string> tokens_of(std::string_view name) {
  const auto in_word = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || letter == '_';
  };
  std::vector<std::string> tokens;
  for (name = trimmed(name); !name.empty(); name = trimmed(name)) {
    std::string token(name.begin(), std::ranges::find_if_not(name, in_word));
    if (token.empty()) token = name.substr(0, 1);
    name.remove_prefix(token.size());
    if (std::isdigit(static_cast<unsigned char>(token[0])) != 0) {
      token.erase(token.find_last_not_of("uUlL") + 1);
    }
    if (token == "half") token = "__half";
    if (token != "int" || tokens.empty() || tokens.back() != "unsigned") tokens.push_back(token);
  }
  return tokens;
}

}  // namespace

std::vector<ConstantVariable> ptx_constants(std::string_view text, const std::string& file) {
  const ptx::Module module = ptx::parse(text, file);
  std::vector<ConstantVariable> constants;
  for (const ptx::Variable& variable : module.variables()) {
    const std::string symbol(variable.name);
    if (variable.space == ptx::StateSpace::constant)
      constants.push_back({symbol, demangled(symbol), variable.size()});
  }
  return constants;
}

KernelSignature signature_of(const ptx::Routine& kernel) {
  KernelSignature entry{.symbol = std::string(kernel.name),
                        .largest_block = kernel.largest_block,
                        .required_block = kernel.required_block};
  std::ranges::transform(kernel.parameters, std::back_inserter(entry.parameters), parameter_of);
  demangle(entry);
  return entry;
}

std::vector<KernelSignature> ptx_entries(std::string_view text, const std::string& file) {
  const ptx::Module module = ptx::parse(text, file);
  std::vector<KernelSignature> entries;
  for (const ptx::Routine& routine : module.routines()) {
    if (routine.is_kernel) entries.push_back(signature_of(routine));
  }
  return entries;
}

KernelSignature find_entry(const std::vector<KernelSignature>& entries, const std::string& wanted,
                           const std::string& file) {
  const std::vector<std::string> tokens = tokens_of(wanted);
  std::vector<std::string> names;
  std::vector<std::string> matches;
  const KernelSignature* found = nullptr;
  for (const KernelSignature& entry : entries) {
    names.push_back(entry.name);
    if (wanted == entry.symbol) return entry;
    if (tokens != tokens_of(entry.name) && tokens != tokens_of(entry.signature)) continue;
    matches.push_back(entry.signature);
    found = &entry;
  }
  if (matches.size() == 1) return *found;
  if (found != nullptr) {
    throw InputError("{} has several kernels '{}'; name one of: {}", file, wanted,
                     join(matches, "; "));
  }
  throw InputError("{} has no kernel '{}'{}; {}a template needs its arguments, as in 'name<float>'",
                   file, wanted, suggestion(wanted, names),
                   names.empty() ? "" : "it has " + join(names, "; ") + ", and ");
}

}  // namespace lanewise::cuda
