#include "cuda/ptx/declarations.hpp"

#include <algorithm>

#include "common/text.hpp"
#include "cuda/ptx/expressions.hpp"

namespace lanewise::cuda::ptx {
namespace {

constexpr u64 kMostElements = u64{1} << 40;

// Takes "reg" from ".reg.b32".
std::string_view take_word(std::string_view& words) {
  const std::string_view word = words.substr(1, words.find('.', 1) - 1);
  words.remove_prefix(word.size() + 1);
  return word;
}

void read_attribute(std::string_view word, Tokens& in, Variable& variable) {
  if (word == "align") {
    const u64 alignment = in.integer();
    if (!variable.is_pointer) variable.alignment = alignment;  // Else it is the pointee's.
  } else if (word == "v2" || word == "v4" || word == "v8") {
    variable.count = word[1] - '0';
  } else if (word == "ptr") {
    variable.is_pointer = true;
  } else if (word == "attribute") {
    for (int depth = 0; in.peek() == "(" || depth > 0;) {
      const std::string_view token = in.take();
      depth += token == "(" ? 1 : token == ")" ? -1 : 0;
      variable.is_managed = variable.is_managed || token == ".managed";
    }
  } else if (variable.type.empty()) {
    variable.type = word;
  }
}

// A constant, or `name + offset`, perhaps as generic(name), and perhaps within a mask.
Operand read_initial_value(Tokens& in, bool is_masked) {
  if (!is_at_symbol(in)) {
    Operand constant = read_constant(in);
    if (is_masked || !in.accept("(")) return constant;
    Operand masked = read_initial_value(in, true);
    in.expect(")");
    masked.mask = constant.number;
    return masked;
  }
  Operand address{.name = in.name()};
  if (address.name == "generic" && in.accept("(")) {
    address.name = in.name();
    in.expect(")");
  }
  if (in.accept("+")) address.number = read_whole_constant(in);
  return address;
}

// As ptxas does, it does not pad a row that is short.
void read_initial_values(Tokens& in, u32 depth, std::vector<Operand>& values) {
  if (depth == kDeepestNesting) in.fail("an initializer is nested too deeply");
  if (!in.accept("{")) return values.push_back(read_initial_value(in, false));
  if (in.accept("}")) return;
  do {
    read_initial_values(in, depth + 1, values);
  } while (in.accept(","));
  in.expect("}");
}

}  // namespace

u64 Variable::scalar_size() const {
  if (type == "pred") return 4;
  const bool is_pair = type.ends_with("x2");
  std::string_view digits = type.substr(0, type.size() - (is_pair ? 2 : 0));
  digits.remove_prefix(std::min(digits.find_first_not_of("bfsu"), digits.size()));
  return static_cast<u64>(std::clamp<i64>(parse_integer(digits).value_or(0), 0, 128)) /
         (is_pair ? 4 : 8);
}

std::optional<StateSpace> space_named(std::string_view directive) {
  constexpr std::array<std::string_view, 6> kNames{"reg",    "param",  "local",
                                                   "shared", "global", "const"};
  if (!directive.starts_with('.')) return std::nullopt;
  const auto* found = std::ranges::find(kNames, take_word(directive));
  if (found == kNames.end()) return std::nullopt;
  return static_cast<StateSpace>(found - kNames.begin());
}

Variable read_attributes(Tokens& in) {
  const auto space = space_named(in.peek());
  if (!space) in.fail("a declaration lacks its state space");
  Variable variable{.space = *space};
  std::string_view words = in.take();
  take_word(words);
  while (!words.empty() || in.is_at_directive()) {
    if (words.empty()) words = in.take();
    read_attribute(take_word(words), in, variable);
  }
  return variable;
}

void read_extents(Tokens& in, const std::string& file, Variable& variable) {
  bool is_open = false;
  while (in.accept("[")) {
    variable.is_array = true;
    is_open = is_open || in.peek() == "]";
    const u64 extent = in.peek() == "]" ? 1 : read_whole_constant(in);
    if (extent > kMostElements / std::max<u64>(variable.count, 1)) in.fail("an array is too large");
    variable.count *= extent;
    in.expect("]");
  }
  if (in.accept("=")) variable.initializer = in.skip_value();
  if (is_open && variable.count != 0)
    variable.count =
        round_up<u64>(read_initializer(variable.initializer, file).size(), variable.count);
}

std::vector<Operand> read_initializer(Excerpt initializer, const std::string& file) {
  std::vector<Operand> values;
  Tokens in(initializer, file);
  if (!in.peek().empty()) read_initial_values(in, 0, values);
  if (!in.peek().empty()) in.expect(";");
  return values;
}

}  // namespace lanewise::cuda::ptx
