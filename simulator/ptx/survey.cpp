#include "simulator/ptx/survey.hpp"

#include <algorithm>
#include <bit>

#include "common/error.hpp"
#include "simulator/ptx/locals.hpp"

namespace lanewise::sim::ptx {
namespace {

constexpr u64 kLargestLocal = u64{1} << 20;
constexpr u64 kLargestInCells = 4096;
constexpr u64 kLocalAlignment = 16;

// The positions that a jump names.
std::vector<std::size_t> targets_of(const Statement& at, const std::string& file) {
  const Opcode opcode = operation_of(at).opcode;
  if (opcode != Opcode::bra && opcode != Opcode::brx) return {};
  const std::size_t count = opcode == Opcode::bra ? 1 : 2;
  std::span<const Operand> labels;
  if (at.operands.size() == count) labels = count == 1 ? at.operands : at.operands[1].items;
  std::vector<std::size_t> targets;
  for (const Operand& label : labels) {
    if (label.kind == Operand::Kind::label) targets.push_back(label.number);
  }
  if (targets.empty() || targets.size() != labels.size())
    throw InputError("{} branches to a label that it lacks", file);
  return targets;
}

void find_blocks(Survey& survey, const std::string& file) {
  const std::vector<Statement>& all = survey.body->statements;
  std::set<std::size_t> starts{0, all.size()};
  for (std::size_t i = 0; i < all.size(); ++i) {
    if (operation_of(all[i]).family != Family::jump) continue;
    starts.insert(i + 1);
    for (const std::size_t target : targets_of(all[i], file)) starts.insert(target);
  }
  survey.starts.assign(starts.begin(), starts.end());
  survey.successors.resize(starts.size());
  for (u32 block = 0; block + 1 < starts.size(); ++block) {
    const Statement& last = survey.block(block).back();
    for (const std::size_t target : targets_of(last, file)) {
      survey.successors[block].push_back(static_cast<u32>(
          std::ranges::lower_bound(survey.starts, target) - survey.starts.begin()));
    }
    if (operation_of(last).family != Family::jump || last.guard)
      survey.successors[block].push_back(block + 1);
  }
  survey.order = order_blocks(survey.successors);
}

// Some bytes of a variable that an operand names.
struct Mention {
  u32 variable = 0;
  bool writes = false;
  u64 offset = 0;
  u64 bytes = ~u64{0};
  u32 element_bytes = 0;  // if it is loaded or stored
  bool takes_address = false;
};

void add_mentions(const Operand& operand, Mention model, std::vector<Mention>& mentions) {
  for (const Operand& item : operand.items) add_mentions(item, model, mentions);
  model.variable = operand.variable;
  if (operand.variable != kNoVariable) mentions.push_back(model);
}

// Reads come first. A first operand that is only read counts as written, which loses nothing but
// speed.
std::vector<Mention> mentions_in(const Statement& at, const Body& body) {
  std::vector<Mention> mentions;
  const bool is_call = operation_of(at).opcode == Opcode::call;
  if (at.guard) add_mentions(*at.guard, {}, mentions);
  for (std::size_t i = at.operands.size(); i-- > 0;) {
    const Operand& operand = at.operands[i];
    const bool is_address = operand.kind == Operand::Kind::address;
    const bool is_in_memory = is_address && operand.variable != kNoVariable &&
                              body.variables[operand.variable].space != StateSpace::reg;
    const auto transfer = is_in_memory ? transfer_of(at) : std::nullopt;
    if (transfer) {
      mentions.push_back(
          {operand.variable, i == 0, operand.number, transfer->bytes, transfer->element_bytes});
    } else {
      const bool is_place = is_address || operand.kind == Operand::Kind::other;
      const bool writes = i == 0 && (is_call ? operand.kind == Operand::Kind::list : !is_place);
      add_mentions(operand, {.writes = writes, .takes_address = !is_call}, mentions);
    }
  }
  return mentions;
}

// For each variable, where its loads and stores start and end, or nothing if it must be in memory.
std::vector<std::optional<std::set<u64>>> find_edges(const Body& body) {
  std::vector<std::optional<std::set<u64>>> edges(body.variables.size(), std::set<u64>());
  for (const Statement& at : body.statements) {
    for (const Mention& use : mentions_in(at, body)) {
      std::optional<std::set<u64>>& own = edges[use.variable];
      const u64 size = body.variables[use.variable].size();
      const bool is_moved = use.element_bytes != 0;
      const bool strays = is_moved && (use.offset >= size || use.bytes > size - use.offset ||
                                       use.offset % use.bytes != 0);
      if (use.takes_address || strays) own.reset();
      for (u64 done = 0; own && is_moved && done <= use.bytes; done += use.element_bytes)
        own->insert(use.offset + done);
    }
  }
  return edges;
}

void add_cells(Survey& survey, u32 variable, std::set<u64> edges) {
  edges.insert(survey.body->variables[variable].size());
  u64 offset = 0;
  for (const u64 edge : edges) {
    while (offset < edge) {
      const u64 bytes =
          std::min(std::bit_floor(edge - offset), u64{1} << std::countr_zero(offset | 8));
      survey.cells.push_back({variable, offset, static_cast<u32>(bytes)});
      offset += bytes;
    }
  }
}

Home::Kind kind_of(const Variable& variable, bool is_of_kernel, bool fits_cells) {
  using enum Home::Kind;
  if (variable.scalar_size() == 0 || variable.size() > kLargestLocal) return not_covered;
  switch (variable.space) {
    case StateSpace::reg: return variable.count == 1 && variable.size() <= 8 ? cells : not_covered;
    case StateSpace::shared: return shared;
    case StateSpace::param:
    case StateSpace::local:
      if (is_of_kernel) return kernel_parameter;
      return fits_cells && variable.size() <= kLargestInCells ? cells : local;
    default: return not_covered;
  }
}

void find_homes(Survey& survey, bool keeps_locals) {
  auto edges = find_edges(*survey.body);
  for (u32 number = 0; number < edges.size(); ++number) {
    const Variable& variable = survey.body->variables[number];
    const bool is_kept = keeps_locals && variable.space == StateSpace::local;
    Home home{
        kind_of(variable, survey.routine->is_kernel && number < survey.routine->parameters.size(),
                edges[number] && !is_kept),
        static_cast<u32>(survey.cells.size())};
    if (home.kind == Home::Kind::cells)
      add_cells(survey, number, edges[number].value_or(std::set<u64>()));
    home.end_cell = static_cast<u32>(survey.cells.size());
    if (home.kind == Home::Kind::local) {
      home.frame_offset = survey.frame_bytes;
      survey.frame_bytes += round_up(variable.size(), kLocalAlignment);
    }
    survey.homes.push_back(home);
  }
}

// Goes through the blocks in their order, in which a block comes after those that dominate it.
class WriteFinder {
 public:
  explicit WriteFinder(Survey& survey)
      : survey_(survey),
        dominators_(survey.successors),
        sure_writers_(survey.cells.size()),
        writes_(survey.cells.size()) {}

  void run() && {
    const auto results = static_cast<u32>(survey_.routine->results.size());
    for (u32 i = 0; i < survey_.routine->parameters.size(); ++i) note({results + i, true}, 0, true);
    for (const auto [block, is_latch] : survey_.order) {
      if (is_latch) continue;
      bool returns = survey_.block(block).empty();
      for (const Statement& at : survey_.block(block)) {
        for (const Mention& use : mentions_in(at, *survey_.body)) note(use, block, !at.guard);
        returns = operation_of(at).opcode == Opcode::ret;
      }
      for (u32 i = 0; returns && i < results; ++i) note({i}, block, true);
    }
    for (std::size_t i = 0; i < writes_.size(); ++i)
      survey_.cells[i].is_set_once = writes_[i] == 1 && !survey_.cells[i].may_be_unset;
  }

 private:
  void note(const Mention& use, u32 block, bool is_sure) {
    const bool is_register = survey_.body->variables[use.variable].space == StateSpace::reg;
    const auto [first, end] =
        survey_.cells_at(use.variable, is_register ? 0 : use.offset, use.bytes);
    for (u32 cell = first; cell < end; ++cell) {
      std::optional<u32>& writer = sure_writers_[cell];
      const bool is_set = writer && dominators_.dominates(*writer, block);
      if (use.writes) ++writes_[cell];
      if (use.writes && is_sure && !is_set) writer = block;
      if (!use.writes && !is_set) survey_.cells[cell].may_be_unset = true;
    }
  }

  Survey& survey_;
  Dominators dominators_;
  std::vector<std::optional<u32>> sure_writers_;  // a block that writes each cell, with no guard
  std::vector<u32> writes_;
};

}  // namespace

Survey::Survey(const Module& module, const Routine& surveyed, bool keeps_locals)
    : routine(&surveyed),
      own_body(with_locals_apart(module, module.body_of(surveyed))),
      body(own_body ? own_body.get() : &module.body_of(surveyed)) {
  find_blocks(*this, module.file());
  find_homes(*this, keeps_locals);
  WriteFinder(*this).run();
}

std::span<const Statement> Survey::block(u32 number) const {
  if (number + 1 == starts.size()) return {};
  return std::span(body->statements).subspan(starts[number], starts[number + 1] - starts[number]);
}

std::pair<u32, u32> Survey::cells_at(u32 variable, u64 offset, u64 bytes) const {
  u32 first = homes[variable].first_cell;
  const u32 last = homes[variable].end_cell;
  while (first < last && cells[first].offset + cells[first].bytes <= offset) ++first;
  u32 end = first;
  while (end < last && std::max(cells[end].offset, offset) - offset < bytes) ++end;
  return {first, end};
}

CallOperands::CallOperands(const Statement& call) {
  std::span<const Operand> rest = call.operands;
  if (!rest.empty() && rest[0].kind == Operand::Kind::list) {
    results = rest[0].items;
    rest = rest.subspan(1);
  }
  if (!rest.empty()) target = rest.data();
  if (rest.size() < 2) return;
  // One constant in parentheses reads as an expression.
  const bool is_constant =
      rest[1].kind == Operand::Kind::integer || rest[1].kind == Operand::Kind::real;
  arguments = is_constant ? rest.subspan(1, 1) : rest[1].items;
}

}  // namespace lanewise::sim::ptx
