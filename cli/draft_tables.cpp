#include "cli/draft_tables.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "common/data/record.hpp"
#include "common/text.hpp"
#include "verify/pair/expression.hpp"
#include "verify/pair/toml.hpp"

namespace lanewise::cli {
namespace {

using enum Operand::Kind;

constexpr i64 kGuessedSize = 1000;
constexpr std::size_t kMostNamedMembers = 64;  // A longer struct's are written as numbers.

// A scalar with no name is 0.
std::string argument_text(const Operand& operand) {
  if (operand.kind == buffer) return toml_string(operand.name);
  if (operand.kind == scalar) {
    return toml_string(operand.type.name() + ":" + (operand.name.empty() ? "0" : operand.name));
  }
  std::vector<std::string> members;
  std::ranges::transform(operand.members, std::back_inserter(members), argument_text);
  return "[" + join(members) + "]";
}

// So that "n_cols" meets "ncols".
bool is_same_name(std::string one, std::string other) {
  for (std::string* name : {&one, &other}) {
    std::erase(*name, '_');
    for (char& letter : *name) letter = static_cast<char>(std::tolower(static_cast<u8>(letter)));
  }
  return one == other;
}

bool is_size(const Operand& operand) {
  return operand.kind == scalar && !operand.type.is_float() && operand.type.size >= 4;
}

// As C lays it out.
std::size_t struct_size(const Operand& whole) {
  std::size_t size = 0;
  std::size_t alignment = 1;
  for (const Operand& member : whole.members) {
    size = round_up(size, member.type.size) + member.type.size;
    alignment = std::max(alignment, member.type.size);
  }
  return round_up(size, alignment);
}

// Whether the shader's `offered` could be passed as the kernel's `wanted`.
bool is_compatible(const Operand& wanted, const Operand& offered) {
  if (wanted.kind != offered.kind) return false;
  if (wanted.kind == buffer) return wanted.is_written || offered.is_read;
  if (wanted.kind == aggregate) return struct_size(wanted) == struct_size(offered);
  return wanted.type.is_float() ? offered.type.is_float()
                                : !offered.type.is_float() && is_size(wanted) == is_size(offered);
}

}  // namespace

DraftTables::DraftTables(const std::vector<Operand>* kernel, const std::vector<Operand>* shader) {
  if (shader != nullptr) {
    // The size is sooner a push constant than a member of a uniform block.
    offers_.resize(shader->size());
    for (const Operand::Kind kind : {scalar, aggregate, buffer}) {
      for (std::size_t i = 0; i < shader->size(); ++i) {
        if ((*shader)[i].kind == kind) offers_[i] = {declare((*shader)[i])};
      }
    }
    for (const Offer& offer : offers_) args.vulkan.push_back(argument_text(offer.operand));
  }
  if (kernel != nullptr) match_kernel(*kernel);
  if (size_.empty()) declare({.name = "n"});
}

// By name, then by position if the sides have equally many of a kind, and then by role.
void DraftTables::match_kernel(const std::vector<Operand>& kernel) {
  std::vector<std::optional<Operand>> taken;
  taken.reserve(kernel.size());
  for (const Operand& wanted : kernel) {
    taken.push_back(take(
        wanted, [&](const Operand& offered) { return is_same_name(wanted.name, offered.name); }));
  }
  const bool shader_has_buffers = !buffers_.empty();
  for (std::size_t i = 0; i < kernel.size(); ++i) {
    const Operand& wanted = kernel[i];
    const auto is_like = [&](const Offer& offer) { return offer.operand.kind == wanted.kind; };
    const bool are_as_many = std::ranges::count(kernel, wanted.kind, &Operand::kind) ==
                             std::ranges::count_if(offers_, is_like);
    if (!taken[i]) {
      taken[i] = take(wanted, [&](const Operand& offered) {
        return are_as_many || (wanted.kind == buffer ? wanted.is_written == offered.is_written
                                                     : offered.name == size_);
      });
    }
    const bool is_optional = wanted.kind == buffer && shader_has_buffers && !wanted.is_written;
    args.cuda.push_back(argument_text(taken[i]      ? *taken[i]
                                      : is_optional ? Operand{buffer, "null"}
                                                    : declare(wanted)));
  }
}

std::optional<Operand> DraftTables::take(const Operand& wanted,
                                         const std::function<bool(const Operand&)>& suits) {
  for (Offer& offer : offers_) {
    if (offer.is_taken || !is_compatible(wanted, offer.operand) || !suits(offer.operand)) continue;
    offer.is_taken = true;
    Operand taken = offer.operand;
    taken.type = wanted.type;
    return taken;
  }
  return std::nullopt;
}

// The first integer is taken for the size.
Operand DraftTables::declare(Operand operand) {
  if (operand.kind == aggregate) {
    for (Operand& member : operand.members) {
      if (operand.members.size() > kMostNamedMembers) member.name.clear();
      if (!member.name.empty()) member = declare(member);
    }
    return operand;
  }
  operand.name = unique_name(operand.name);
  if (operand.kind == buffer) return buffers_.emplace_back(operand);
  if (size_.empty() && is_size(operand)) size_ = operand.name;
  const Value guess = operand.type.is_float() ? Value(1.0)
                      : operand.name == size_ ? kGuessedSize
                                              : 1;
  params_ += fmt::format("{} = {}\n", operand.name, literal(guess));
  return operand;
}

std::string DraftTables::unique_name(std::string name) {
  std::ranges::replace_if(
      name, [](unsigned char letter) { return std::isalnum(letter) == 0; }, '_');
  if (!is_identifier(name)) name = "v" + name;
  while (is_reserved(name) || name == "null" || !names_.insert(name).second) name += '_';
  return name;
}

std::string DraftTables::text() const {
  std::string text = "[params]  # CHECK: the values are guesses.\n" + params_;
  if (buffers_.empty()) text += "\n[buffers]\n";
  for (const Operand& each : buffers_) {
    text += fmt::format(
        "\n[buffers.{}]\ntype = {}\ncount = \"{}{}\"  # CHECK\n", each.name,
        each.type.record != nullptr ? spelling_of(each.type) : toml_string(each.type.name()), size_,
        each.components == 1 ? "" : fmt::format(" * {}", each.components));
    if (each.is_read) text += "fill = \"random\"\n";
    if (!each.is_written) continue;
    text += each.is_read ? "output = true  # CHECK: it may be both read and written.\n"
                         : "output = true\n";
  }
  return text;
}

}  // namespace lanewise::cli
