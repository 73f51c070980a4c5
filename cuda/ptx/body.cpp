#include "cuda/ptx/body.hpp"

#include <algorithm>
#include <charconv>
#include <utility>

#include "cuda/ptx/declarations.hpp"
#include "cuda/ptx/expressions.hpp"

namespace lanewise::cuda::ptx {
namespace {

// One variable, or for a vector of registers, one for each component.
struct Declared {
  u32 first = kNoVariable;
  u32 count = 1;
};

// `%r<9>` is %r0 to %r8. Each becomes a variable when it is first named.
struct Numbered {
  Variable model;
  u64 count = 0;
  std::unordered_map<u64, Declared> named;
};

// What a pair of braces declares.
struct Braces {
  u32 outer = 0;
  std::unordered_map<std::string_view, Declared> variables;
  std::unordered_map<std::string_view, Numbered> numbered;
  std::unordered_map<std::string_view, Operand> labels;  // or lists of them
};

class BodyReader {
 public:
  BodyReader(const Routine& routine, const std::string& file)
      : in_(routine.body, file), file_(file) {
    for (const auto* list : {&routine.results, &routine.parameters}) {
      for (const Variable& variable : *list) {
        scopes_[0].variables[variable.name] = {static_cast<u32>(body_.variables.size())};
        body_.variables.push_back(variable);
      }
    }
  }

  Body read() && {
    braces(0);
    for (std::size_t i = 0; i < body_.statements.size(); ++i) {
      for (Operand& each : body_.statements[i].operands) find_label(each, statement_scopes_[i]);
    }
    return std::move(body_);
  }

 private:
  void braces(u32 depth) {
    if (depth == kDeepestNesting) in_.fail("its braces are nested too deeply");
    in_.expect("{");
    scopes_.push_back({scope_});
    scope_ = static_cast<u32>(scopes_.size() - 1);
    while (!in_.accept("}")) {
      if (in_.peek() == "{") {
        braces(depth + 1);
      } else if (in_.accept(".loc")) {
        location();
      } else if (space_named(in_.peek())) {
        declaration();
      } else if (in_.is_at_directive()) {
        in_.skip_statement();
      } else if (!in_.accept(";")) {
        statement();
      }
    }
    scope_ = scopes_[scope_].outer;
  }

  void declaration() {
    const Variable model = read_attributes(in_);
    do {
      Variable variable = model;
      variable.name = in_.name();
      if (in_.accept("<")) {
        scopes_[scope_].numbered[variable.name] = {variable, in_.integer()};
        in_.expect(">");
      } else {
        read_extents(in_, file_, variable);
        scopes_[scope_].variables[variable.name] = add(variable);
      }
    } while (in_.accept(","));
    in_.expect(";");
  }

  Declared add(Variable variable) {
    Declared added{static_cast<u32>(body_.variables.size())};
    if (variable.space == StateSpace::reg && !variable.is_array)
      added.count = static_cast<u32>(std::exchange(variable.count, 1));
    body_.variables.insert(body_.variables.end(), added.count, variable);
    return added;
  }

  Declared find_variable(std::string_view name) {
    const std::string_view stem = name.substr(0, name.find_last_not_of("0123456789") + 1);
    u64 number = ~u64{0};
    std::from_chars(name.data() + stem.size(), name.data() + name.size(), number);
    for (u32 scope = scope_;; scope = scopes_[scope].outer) {
      Braces& names = scopes_[scope];
      if (const auto found = names.variables.find(name); found != names.variables.end())
        return found->second;
      const auto range = names.numbered.find(stem);
      if (range != names.numbered.end() && number < range->second.count) {
        const auto [place, is_new] = range->second.named.try_emplace(number);
        range->second.model.name = name;
        if (is_new) place->second = add(range->second.model);
        return place->second;
      }
      if (scope == 0) return {};
    }
  }

  // A label may be named before it is defined.
  void find_label(Operand& named, u32 scope) const {
    if (named.kind != Operand::Kind::name || named.variable != kNoVariable) return;
    const Operand* found = label_named(named.name, scope);
    if (found == nullptr || named.number != 0) return;
    named = *found;
    for (Operand& item : named.items) {
      if (const Operand* target = label_named(item.name, scope)) item = *target;
    }
  }

  [[nodiscard]] const Operand* label_named(std::string_view name, u32 scope) const {
    for (; scope != 0; scope = scopes_[scope].outer) {
      const auto found = scopes_[scope].labels.find(name);
      if (found != scopes_[scope].labels.end()) return &found->second;
    }
    return nullptr;
  }

  // `.loc FILE LINE COLUMN`, and then perhaps `, function_name NAME, inlined_at FILE LINE COLUMN`.
  void location() {
    const std::array position{in_.integer(), in_.integer(), in_.integer()};
    Line line = line_at(position);
    while (in_.accept(",")) {
      if (in_.take() != "inlined_at") {
        in_.take();
        if (in_.accept("+")) in_.integer();
        continue;
      }
      const std::array caller{in_.integer(), in_.integer(), in_.integer()};
      if (!latest_lines_.contains(caller)) latest_lines_[caller] = add_line(line_at(caller));
      line.caller = latest_lines_[caller];
    }
    line_ = latest_lines_[position] = add_line(line);
  }

  static Line line_at(const std::array<u64, 3>& position) {
    return {static_cast<u32>(position[0]), static_cast<u32>(position[1]), 0,
            static_cast<u32>(position[2])};
  }

  u32 add_line(Line line) {
    body_.lines.push_back(line);
    return static_cast<u32>(body_.lines.size() - 1);
  }

  void statement() {
    const u32 own_line = in_.line();
    Statement made;
    if (in_.accept("@")) {
      const bool is_negated = in_.accept("!");
      made.guard = variable_named(in_.name());
      made.guard->is_negated = is_negated;
    }
    const std::string_view word = in_.name();
    if (in_.accept(":")) return label(word);
    made.line = line_ != 0 ? line_ : add_line({0, own_line});
    made.opcode = word;
    while (in_.is_at_directive()) made.opcode += in_.take();
    made.operands = operands_until(";", 0);
    body_.statements.push_back(std::move(made));
    statement_scopes_.push_back(scope_);
  }

  void label(std::string_view name) {
    if (in_.accept(".callprototype") || in_.accept(".calltargets")) return in_.skip_statement();
    scopes_[scope_].labels[name] =
        in_.accept(".branchtargets")
            ? Operand{.kind = Operand::Kind::list, .items = operands_until(";", 0)}
            : Operand{.kind = Operand::Kind::label, .number = body_.statements.size()};
  }

  std::vector<Operand> operands_until(std::string_view end, u32 depth) {
    if (depth == kDeepestNesting) in_.fail("an operand is nested too deeply");
    std::vector<Operand> list;
    if (in_.accept(end)) return list;
    do {
      list.push_back(operand(depth));
      if (in_.accept("|"))
        list.back() = {.kind = Operand::Kind::pair, .items = {list.back(), operand(depth)}};
    } while (in_.accept(","));
    in_.expect(end);
    return list;
  }

  Operand operand(u32 depth) {
    if (is_at_symbol(in_)) return symbol(depth);
    if (in_.is_at_number()) return read_constant(in_);
    if (in_.accept("{"))
      return {.kind = Operand::Kind::list, .items = operands_until("}", depth + 1)};
    if (in_.accept("[")) return address(operands_until("]", depth + 1));
    Tokens after = in_;
    const std::string_view mark = after.take();
    if (mark == "(" && (is_at_symbol(after) || starts_list(after))) {
      in_ = after;
      return {.kind = Operand::Kind::list, .items = operands_until(")", depth + 1)};
    }
    if ((mark != "!" && mark != "-") || !is_at_symbol(after)) return read_constant(in_);
    in_ = after;
    Operand negated = symbol(depth);
    negated.is_negated = true;
    if (mark == "-") negated.kind = Operand::Kind::other;
    return negated;
  }

  // After a parenthesis: it is empty, or it has a comma, which no expression does.
  static bool starts_list(Tokens ahead) {
    if (ahead.peek() == ")") return true;
    for (int depth = 1; depth > 0 && depth < int{kDeepestNesting};) {
      const std::string_view token = ahead.take();
      if (token == ",") return true;
      depth += token == "(" ? 1 : token == ")" ? -1 : 0;
    }
    return false;
  }

  static Operand address(std::vector<Operand> inside) {
    const bool is_plain =
        inside.size() == 1 && !inside[0].is_negated &&
        (inside[0].kind == Operand::Kind::name || inside[0].kind == Operand::Kind::integer);
    if (!is_plain) return {.kind = Operand::Kind::other, .items = std::move(inside)};
    inside[0].kind = Operand::Kind::address;
    return std::move(inside[0]);
  }

  Operand symbol(u32 depth) {
    Operand made = variable_named(in_.name());
    if (in_.accept("[")) {
      made.kind = Operand::Kind::other;
      made.items = operands_until("]", depth + 1);
    } else if (in_.accept("+")) {
      made.number = read_whole_constant(in_);
      if (made.kind != Operand::Kind::name) made.kind = Operand::Kind::other;
    }
    return made;
  }

  // A vector of registers stands for the list of its components, and `v.x` for the first.
  Operand variable_named(std::string_view name) {
    const std::size_t dot = std::min(name.find('.'), name.size());
    const auto [first, count] = find_variable(name.substr(0, dot));
    Operand made{.name = name};
    if (dot < name.size()) {
      const std::size_t component = std::string_view("xyzwrgba").find(name.back());
      if (count > 1 && dot + 2 == name.size() && component < 8 && component % 4 < count)
        made.variable = first + static_cast<u32>(component % 4);
    } else if (count == 1) {
      made.variable = first;
    } else {
      made.kind = Operand::Kind::list;
      for (u32 i = 0; i < count; ++i) made.items.push_back({.name = name, .variable = first + i});
    }
    return made;
  }

  Tokens in_;
  const std::string& file_;
  Body body_;
  std::vector<Braces> scopes_{1};  // the first has the results and the parameters
  std::vector<u32> statement_scopes_;
  u32 scope_ = 0;
  u32 line_ = 0;
  std::map<std::array<u64, 3>, u32> latest_lines_;
};

}  // namespace

Body read_body(const Routine& routine, const std::string& file) {
  return BodyReader(routine, file).read();
}

}  // namespace lanewise::cuda::ptx
