#include "simulator/ptx/locals.hpp"

#include <algorithm>

namespace lanewise::sim::ptx {
namespace {

// `mov %SPL, depot` and `cvta.local %SP, %SPL` start such a function. The generic address of local
// memory is its own here, so both registers stand for the array.
constexpr std::size_t kPrologue = 2;

class Depot {
 public:
  Depot(const Module& module, const Body& body) : module_(module), body_(body) {}

  std::unique_ptr<Body> split() && {
    if (!read_prologue() || !find_starts()) return nullptr;
    auto made = std::make_unique<Body>(body_);
    std::map<u64, u32> variables;  // by where each starts
    for (auto start = starts_.begin(); std::next(start) != starts_.end(); ++start) {
      variables[start->first] = static_cast<u32>(made->variables.size());
      made->variables.push_back({.name = start->second.empty() ? "a temporary" : start->second,
                                 .space = StateSpace::local,
                                 .type = "b8",
                                 .count = std::next(start)->first - start->first});
    }
    for (std::size_t i = 0; i < made->statements.size(); ++i)
      rewrite(made->statements[i], i < kPrologue, variables);
    return made;
  }

 private:
  bool read_prologue() {
    const std::vector<Statement>& all = body_.statements;
    if (all.size() < kPrologue || operation_of(all[0]).opcode != Opcode::mov ||
        operation_of(all[1]).opcode != Opcode::cvta || all[0].operands.size() != 2 ||
        all[1].operands.size() != 2)
      return false;
    names_ = {all[0].operands[1].variable, all[0].operands[0].variable,
              all[1].operands[0].variable};
    return std::ranges::count(names_, kNoVariable) == 0 &&
           all[1].operands[1].variable == names_[1] && array().name.starts_with("__local_depot");
  }

  [[nodiscard]] const Variable& array() const { return body_.variables[names_[0]]; }

  [[nodiscard]] bool mentions(const Operand& operand) const {
    return std::ranges::count(names_, operand.variable) > 0 ||
           std::ranges::any_of(operand.items, [&](const Operand& item) { return mentions(item); });
  }

  [[nodiscard]] bool takes_address(const Statement& at) const {
    return at.operands.size() == 3 && mentions(at.operands[1]) && at.operands[1].number == 0 &&
           at.operands[2].kind == Operand::Kind::integer && operation_of(at).opcode == Opcode::add;
  }

  // False if the code reaches the array in a way that is not understood.
  bool find_starts() {
    std::vector<std::pair<u64, u64>> wholes;  // Nothing starts within one.
    for (const Statement& at : std::span(body_.statements).subspan(kPrologue)) {
      const auto uses =
          std::ranges::count_if(at.operands, [&](auto& each) { return mentions(each); });
      if (uses == 0) continue;
      const auto transfer = transfer_of(at);
      if (uses == 1 && takes_address(at)) {
        starts_.try_emplace(at.operands[2].number);
      } else if (uses == 1 && transfer && mentions(at.operands[transfer->address])) {
        wholes.emplace_back(at.operands[transfer->address].number, transfer->bytes);
      } else {
        return false;
      }
    }
    for (const cuda::ptx::SourceVariable& named : module_.source_variables_in(array())) {
      starts_[named.offset] = named.name;
      starts_.try_emplace(named.offset + named.size);
      wholes.emplace_back(named.offset, named.size);
    }
    for (const auto& [start, size] : wholes) {
      if (start + size > start)
        starts_.erase(starts_.upper_bound(start), starts_.lower_bound(start + size));
    }
    starts_.erase(starts_.lower_bound(array().size()), starts_.end());
    starts_.try_emplace(0);
    starts_.try_emplace(array().size());
    return starts_.size() > 1;
  }

  void rewrite(Statement& at, bool is_prologue, const std::map<u64, u32>& variables) const {
    if (is_prologue) {
      at = {.opcode = "nanosleep", .line = at.line};
    } else if (takes_address(at)) {
      at.opcode = "mov.u64";
      at.operands[1].number = at.operands[2].number;
      at.operands.pop_back();
    }
    for (Operand& operand : at.operands) {
      if (!mentions(operand)) continue;
      const auto [start, variable] = *std::prev(variables.upper_bound(operand.number));
      operand.variable = variable;
      operand.number -= start;
    }
  }

  const Module& module_;
  const Body& body_;
  std::array<u32, 3> names_{};              // the array, and the two registers
  std::map<u64, std::string_view> starts_;  // of the variables, with their names, and then the end
};

}  // namespace

std::optional<Transfer> transfer_of(const Statement& statement) {
  const Operation& operation = operation_of(statement);
  const std::size_t address = operation.op == Op::load ? 1 : 0;
  if (operation.family != Family::transfer || statement.operands.size() != 2 ||
      statement.operands[address].kind != Operand::Kind::address)
    return std::nullopt;
  Modifiers modifiers(statement);
  const auto type = modifiers.take_any_type();
  if (!type) return std::nullopt;
  return Transfer{address, type->bits() / 8, type->bits() / 8 * modifiers.take_vector_length()};
}

std::unique_ptr<Body> with_locals_apart(const Module& module, const Body& body) {
  return module.is_unoptimised() ? Depot(module, body).split() : nullptr;
}

}  // namespace lanewise::sim::ptx
