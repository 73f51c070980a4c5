#include "simulator/ptx/syntax.hpp"

#include <algorithm>
#include <bit>
#include <charconv>

#include "common/error.hpp"

namespace lanewise::sim::ptx {
namespace {

constexpr u32 kDeepestNesting = 64;

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

bool is_in_word(char letter) {
  return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_' || letter == '$' ||
         letter == '%' || letter == '.';
}

class Tokens {
 public:
  Tokens(std::string_view text, const std::string& file) : rest_(text), file_(file) { advance(); }

  [[nodiscard]] std::string_view peek() const { return next_; }
  [[nodiscard]] u32 line() const { return line_; }

  std::string take() {
    if (next_.empty()) fail("it ends too soon");
    std::string token(next_);
    advance();
    return token;
  }

  bool accept(std::string_view token) {
    if (next_ != token) return false;
    advance();
    return true;
  }

  void expect(std::string_view token) {
    if (!accept(token)) fail(fmt::format("'{}' is missing before '{:.30}'", token, next_));
  }

  u64 integer() {
    const std::string token = take();
    const bool has_prefix = token.size() > 2 && token[0] == '0' && !is_digit(token[1]);
    const int base = has_prefix        ? (token[1] == 'b' || token[1] == 'B' ? 2 : 16)
                     : token[0] == '0' ? 8
                                       : 10;
    const char* const end = &token.back() + (token.back() == 'U' ? 0 : 1);
    u64 value = 0;
    const auto [stop, error] =
        std::from_chars(token.data() + (has_prefix ? 2 : 0), end, value, base);
    if (error != std::errc{} || stop != end) fail(fmt::format("'{:.30}' is not a number", token));
    return value;
  }

  [[noreturn]] void fail(std::string_view cause) const {
    throw InputError("the PTX of {} cannot be read at its line {}: {}", file_, line_, cause);
  }

 private:
  void skip(std::size_t count) {
    const std::string_view skipped = rest_.substr(0, count);
    line_ += static_cast<u32>(std::ranges::count(skipped, '\n'));
    rest_.remove_prefix(skipped.size());
  }

  void advance() {
    for (;;) {
      skip(rest_.find_first_not_of(" \t\r\n"));
      if (rest_.starts_with("//")) {
        skip(rest_.find('\n'));
      } else if (rest_.starts_with("/*")) {
        skip(std::min(rest_.find("*/", 2), rest_.size()) + 2);
      } else {
        break;
      }
    }
    std::size_t end = 0;
    while (end < rest_.size()) {
      const bool is_exponents_sign =
          end > 1 && is_digit(rest_[0]) && (is_digit(rest_[1]) || rest_[1] == '.' || end == 2) &&
          (rest_[end] == '-' || rest_[end] == '+') && (rest_[end - 1] | ' ') == 'e';
      if (!is_in_word(rest_[end]) && !is_exponents_sign &&
          (end == 0 || rest_.substr(end, 2) != "::"))
        break;
      end += rest_[end] == ':' ? 2 : 1;
    }
    if (rest_.starts_with('"')) end = std::min(rest_.find('"', 1), rest_.size()) + 1;
    next_ = rest_.substr(0, std::max<std::size_t>(end, 1));
    rest_.remove_prefix(next_.size());
  }

  std::string_view rest_;
  std::string_view next_;
  const std::string& file_;
  u32 line_ = 1;
};

class Parser {
 public:
  Parser(std::string_view text, const std::string& file) : in_(text, file) {}

  Module parse() && {
    bool is_extern = false;
    while (!in_.peek().empty()) {
      const std::string word = in_.take();
      if (word == ".entry" || word == ".func") {
        routine();
      } else if (word == ".global" || word == ".const" || word == ".shared") {
        Names names;
        declare(word, names, is_extern);
        in_.expect(";");
        module_.variables.merge(names.variables);
      } else if (word == ".file") {
        const auto number = static_cast<u32>(in_.integer());
        const std::string quoted = in_.take();
        module_.files[number] = quoted.substr(1, quoted.size() - 2);
      } else if (word == ".section") {
        while (in_.take() != "}") {
        }
      } else if (word == ".address_size" && in_.integer() != 64) {
        in_.fail("only addresses of 64 bits are read");
      }
      is_extern = word == ".extern";
    }
    return std::move(module_);
  }

 private:
  // After its space: the attributes, and then one name, or with `several`, a list.
  std::string declare(const std::string& space, Names& names, bool is_extern = false,
                      bool several = true) {
    Variable model{.space = space.substr(1), .is_extern = is_extern};
    while (in_.peek().starts_with('.')) attribute(model);
    std::string name;
    do {
      Variable variable = model;
      name = in_.take();
      if (in_.accept("<")) {
        variable.count = in_.integer();
        in_.expect(">");
        names.numbered[name] = variable;
        continue;
      }
      extents(variable);
      names.variables[name] = std::move(variable);
    } while (several && in_.accept(","));
    return name;
  }

  void attribute(Variable& variable) {
    const std::string word = in_.take();
    if (word == ".align") {
      const u64 alignment = in_.integer();
      if (variable.type.empty())
        variable.alignment = alignment;  // Later, it is of what a pointer points to.
    } else if (word == ".v2" || word == ".v4") {
      variable.count = word[2] - '0';
    } else if (word == ".attribute") {
      while (in_.take() != ")") {
      }
    } else if (variable.type.empty()) {
      variable.type = word.substr(1);
    }
  }

  void extents(Variable& variable) {
    constexpr u64 kMostElements = u64{1} << 31;
    bool is_open = false;
    while (in_.accept("[")) {
      is_open = is_open || in_.peek() == "]";
      if (in_.peek() != "]") variable.count *= std::min(in_.integer(), kMostElements);
      if (variable.count >= kMostElements) in_.fail("an array is too large");
      in_.expect("]");
    }
    const auto flatten = [&](const auto& self, const Operand& item) -> void {
      if (item.kind != Operand::Kind::list) return variable.initializer.push_back(item);
      for (const Operand& inner : item.items) self(self, inner);
    };
    if (in_.accept("=")) flatten(flatten, operand(0));
    if (is_open) variable.count = variable.initializer.size();
  }

  std::vector<std::string> parameter_list(Names& names) {
    std::vector<std::string> list;
    if (!in_.accept("(")) return list;
    while (!in_.accept(")")) {
      list.push_back(declare(in_.take(), names, false, false));
      in_.accept(",");
    }
    return list;
  }

  void routine() {
    Routine made;
    made.results = parameter_list(made.scopes[0]);
    const std::string name = in_.take();
    made.parameters = parameter_list(made.scopes[0]);
    while (in_.peek() != "{" && in_.peek() != ";") {
      if (in_.take() == ".pragma") skip_statement();
    }
    if (in_.accept(";")) return;
    line_ = 0;
    scope(made, 0, 0);
    module_.routines[name] = std::move(made);
  }

  void skip_statement() {
    while (in_.take() != ";") {
    }
  }

  void scope(Routine& routine, u32 outer, u32 depth) {
    if (depth == kDeepestNesting) in_.fail("its braces are nested too deeply");
    in_.expect("{");
    const auto number = static_cast<u32>(routine.scopes.size());
    routine.scopes.push_back({outer});
    while (!in_.accept("}")) {
      if (in_.peek() == "{") {
        scope(routine, number, depth + 1);
      } else if (in_.peek().starts_with('.')) {
        directive(routine.scopes[number]);
      } else if (!in_.accept(";")) {
        statement(routine, number);
      }
    }
  }

  void directive(Names& names) {
    std::string word = in_.take();
    if (word == ".loc") return location();
    // Inline assembly often writes `.reg.b32`.
    const std::size_t dot = word.find('.', 1);
    const std::string space = word.substr(0, dot);
    if (space != ".reg" && space != ".local" && space != ".shared" && space != ".param")
      return skip_statement();
    Names added;
    declare(space, added);
    for (auto [from, to] :
         {std::pair(&added.variables, &names.variables), {&added.numbered, &names.numbered}}) {
      for (auto& [name, variable] : *from) {
        if (dot != std::string::npos) variable.type = word.substr(dot + 1);
        (*to)[name] = std::move(variable);
      }
    }
    in_.expect(";");
  }

  // `.loc FILE LINE COLUMN`, and then perhaps `, function_name NAME, inlined_at FILE LINE COLUMN`.
  void location() {
    const std::array position{in_.integer(), in_.integer(), in_.integer()};
    Line line{static_cast<u32>(position[0]), static_cast<u32>(position[1])};
    while (in_.accept(",")) {
      if (in_.take() != "inlined_at") {
        operand(0);
        continue;
      }
      const std::array caller{in_.integer(), in_.integer(), in_.integer()};
      if (!latest_lines_.contains(caller))
        latest_lines_[caller] =
            add_line({static_cast<u32>(caller[0]), static_cast<u32>(caller[1])});
      line.caller = latest_lines_[caller];
    }
    line_ = latest_lines_[position] = add_line(line);
  }

  u32 add_line(Line line) {
    module_.lines.push_back(line);
    return static_cast<u32>(module_.lines.size() - 1);
  }

  void statement(Routine& routine, u32 scope) {
    Statement made{.scope = scope, .line = line_ != 0 ? line_ : add_line({0, in_.line()})};
    if (in_.accept("@")) made.guard = operand(0);
    made.opcode = in_.take();
    if (in_.accept(":")) return label(routine, std::move(made));
    while (in_.peek().starts_with('.')) made.opcode += in_.take();
    while (!in_.accept(";")) {
      made.operands.push_back(operand(0));
      in_.accept(",");
    }
    routine.body.push_back(std::move(made));
  }

  void label(Routine& routine, Statement made) {
    Names& names = routine.scopes[made.scope];
    made.label = std::exchange(made.opcode, "");
    if (in_.accept(".callprototype") || in_.accept(".calltargets")) return skip_statement();
    if (!in_.accept(".branchtargets")) {
      names.labels[made.label] = routine.body.size();
      routine.body.push_back(std::move(made));
      return;
    }
    do {
      names.target_lists[made.label].push_back(in_.take());
    } while (in_.accept(","));
    in_.expect(";");
  }

  Operand operand(u32 depth) {
    if (depth == kDeepestNesting) in_.fail("an operand is nested too deeply");
    for (const auto& [open, close] : {std::pair("{", "}"), {"(", ")"}, {"[", "]"}}) {
      if (!in_.accept(open)) continue;
      Operand list{Operand::Kind::list};
      while (!in_.accept(close)) {
        list.items.push_back(operand(depth + 1));
        in_.accept(",");
      }
      if (*open != '[' || list.items.size() != 1) return list;
      list.items[0].kind = Operand::Kind::address;
      return list.items[0];
    }
    const bool is_negative = in_.accept("-");
    if (!in_.peek().empty() && is_digit(in_.peek()[0])) return number(is_negative);
    Operand made = name();
    if (!in_.accept("|")) return made;
    return {.kind = Operand::Kind::list, .name = "|", .items = {made, name()}};
  }

  Operand name() {
    Operand made{.is_negated = in_.accept("!")};
    made.name = in_.take();
    if (made.name == "generic" && in_.accept("(")) {
      made = {.name = in_.take(), .is_generic = true};
      in_.expect(")");
    }
    const bool adds = in_.accept("+");
    const bool subtracts = in_.accept("-");
    if (adds || subtracts) made.number = subtracts ? -in_.integer() : in_.integer();
    return made;
  }

  Operand number(bool is_negative) {
    const std::string_view token = in_.peek();
    const char mark = token.size() > 2 && token[0] == '0' ? static_cast<char>(token[1] | ' ') : ' ';
    Operand made{.kind = Operand::Kind::real, .real_bits = mark == 'f' ? 32U : 64U};
    if (mark == 'f' || mark == 'd') {
      made.number = in_.integer();
    } else if (mark != 'x' && token.find_first_of(".eE") != std::string_view::npos) {
      made.number = std::bit_cast<u64>(std::strtod(in_.take().c_str(), nullptr));
    } else {
      return {.kind = Operand::Kind::integer,
              .number = is_negative ? -in_.integer() : in_.integer()};
    }
    if (is_negative) made.number ^= u64{1} << (made.real_bits - 1);
    return made;
  }

  Tokens in_;
  Module module_;
  u32 line_ = 0;
  std::map<std::array<u64, 3>, u32> latest_lines_;
};

}  // namespace

Module parse(std::string_view text, const std::string& file) { return Parser(text, file).parse(); }

}  // namespace lanewise::sim::ptx
