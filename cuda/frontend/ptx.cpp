#include "cuda/frontend/ptx.hpp"

#include <cxxabi.h>

#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <memory>
#include <sstream>

#include "common/error.hpp"
#include "common/text.hpp"

namespace lanewise::cuda {
namespace {

using enum Parameter::Kind;

std::string without_comments(std::string_view ptx) {
  std::string text;
  for (const std::string& line : split(ptx, '\n')) text += line.substr(0, line.find("//")) + '\n';
  return text;
}

// ".param .u32 name", ".param .u64 .ptr .align 1 name" or ".param .align 8 .b8 name[24]"
Parameter parse_parameter(const std::string& declaration) {
  Parameter parameter;
  std::istringstream words(declaration);
  for (std::string word; words >> word;) {
    const auto bits = parse_integer(word.substr(std::min<std::size_t>(2, word.size())));
    if (word == ".align") {
      words >> parameter.alignment;
    } else if (word == ".ptr") {
      parameter.kind = pointer;
    } else if (word.starts_with('.') && bits) {
      parameter.size = static_cast<std::size_t>(*bits / 8);
      parameter.type = word.substr(1);
      if (word[1] == 'f') parameter.kind = floating;
      if (word[1] == 'u' || word[1] == 's')
        parameter.kind = *bits == 64 ? pointer_or_integer : integer;
    } else if (const std::size_t open = word.find('['); open != std::string::npos) {
      parameter.size *= parse_integer(word.substr(open + 1, word.size() - open - 2)).value_or(0);
      parameter.kind = unknown;
      parameter.type = "a struct";
    }
  }
  return parameter;
}

// ".maxntid 128, 1, 1", among a kernel's directives.
std::optional<Dim3> extents_after(const std::string& directives, std::string_view name) {
  const std::size_t at = directives.find(name);
  if (at == std::string::npos) return std::nullopt;
  std::istringstream numbers(directives.substr(at + name.size()));
  numbers.unsetf(std::ios::basefield);
  Dim3 size;
  char mark = 0;
  if (numbers >> size.x >> mark && mark == ',' && numbers >> size.y >> mark && mark == ',')
    numbers >> size.z;
  return size;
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

// ".visible .const .align 4 .b8 name[64] = {...};"
std::vector<ConstantVariable> ptx_constants(std::string_view ptx) {
  std::vector<ConstantVariable> variables;
  for (const std::string& line : split(without_comments(ptx), '\n')) {
    const std::string declaration(trimmed(line.substr(0, line.find_first_of("=;"))));
    if (declaration.find(".const") == std::string::npos || !declaration.starts_with('.') ||
        declaration.starts_with(".param") ||
        declaration.find_first_of("(\"") != std::string::npos) {
      continue;
    }
    const std::size_t last = declaration.find_last_of(" \t") + 1;
    const std::string symbol = declaration.substr(last, declaration.find('[', last) - last);
    variables.push_back({symbol, demangled(symbol), parse_parameter(declaration).size});
  }
  return variables;
}

std::vector<KernelSignature> ptx_entries(std::string_view ptx) {
  constexpr std::string_view kDirective = ".entry";
  const std::string text = without_comments(ptx);
  std::vector<KernelSignature> entries;
  for (auto at = text.find(kDirective); at != std::string::npos; at = text.find(kDirective, at)) {
    at += kDirective.size();
    const std::size_t open = text.find_first_of("({", at);
    if (open == std::string::npos) break;
    KernelSignature entry{.symbol = std::string(trimmed(text.substr(at, open - at)))};
    if (text[open] == '(') {
      for (const auto& declared :
           split(text.substr(open + 1, text.find(')', open) - open - 1), ',')) {
        if (!trimmed(declared).empty()) entry.parameters.push_back(parse_parameter(declared));
      }
    }
    const std::string directives = text.substr(at, text.find('{', at) - at);
    entry.largest_block = extents_after(directives, ".maxntid");
    entry.required_block = extents_after(directives, ".reqntid");
    demangle(entry);
    if (std::ranges::count(entries, entry.symbol, &KernelSignature::symbol) == 0)
      entries.push_back(entry);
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
