#include "report/disassembly/mix.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <set>

#include "common/text.hpp"

namespace lanewise {
namespace {

using enum InstructionKind;

struct OpcodeFamily {
  InstructionKind kind;
  std::string_view title;
  std::string_view nvidia;  // whole opcodes
  std::string_view amd;     // how they start
};

// The first that fits counts.
constexpr std::array kFamilies{
    OpcodeFamily{global_load, "global loads", "LDG LD", "buffer_load global_load flat_load"},
    OpcodeFamily{global_store, "global stores", "STG ST", "buffer_store global_store flat_store"},
    OpcodeFamily{shared_load, "shared loads", "LDS LDSM", "ds_read ds_load"},
    OpcodeFamily{shared_store, "shared stores", "STS STSM", "ds_write ds_store"},
    OpcodeFamily{local_load, "local loads (spills)", "LDL", "scratch_load"},
    OpcodeFamily{local_store, "local stores (spills)", "STL", "scratch_store"},
    OpcodeFamily{async_copy, "asynchronous copies", "LDGSTS UBLKCP UTMALDG", ""},
    OpcodeFamily{shuffle, "shuffles", "SHFL",
                 "ds_bpermute ds_permute ds_swizzle v_permlane v_readlane"},
    OpcodeFamily{atomic, "atomics", "ATOM ATOMG ATOMS RED REDG", "buffer_atomic global_atomic ds_"},
    OpcodeFamily{vote, "votes, matches, redux", "VOTE VOTEU MATCH REDUX", ""},
    OpcodeFamily{barrier, "barriers", "BAR", "s_barrier"},
    OpcodeFamily{matrix, "matrix instructions", "HMMA IMMA DMMA BMMA QMMA HGMMA IGMMA QGMMA",
                 "v_wmma v_mfma"},
    OpcodeFamily{branch, "branches and calls", "BRA BRX CALL RET", "s_branch s_cbranch"},
    OpcodeFamily{other, "other", "", ""}};

bool has_width(InstructionKind kind) { return kind <= shared_store; }

bool any_word(std::string_view words, const auto& fits) {
  return !words.empty() && std::ranges::any_of(split(words, ' '), fits);
}

// Each part of the opcode that names a width gives it, and a part that names a count multiplies it.
u32 bytes_of_opcode(std::string_view opcode) {
  static const std::map<std::string, u32> widths{
      {"U8", 1},  {"S8", 1},      {"U16", 2},  {"S16", 2},      {"64", 8},     {"128", 16},
      {"u8", 1},  {"i8", 1},      {"b8", 1},   {"ubyte", 1},    {"sbyte", 1},  {"byte", 1},
      {"u16", 2}, {"i16", 2},     {"b16", 2},  {"ushort", 2},   {"sshort", 2}, {"short", 2},
      {"b64", 8}, {"dwordx2", 8}, {"b96", 12}, {"dwordx3", 12}, {"b128", 16},  {"dwordx4", 16}};
  static const std::map<std::string, u32> counts{{"2", 2},         {"4", 4},     {"read2", 2},
                                                 {"write2", 2},    {"2addr", 2}, {"read2st64", 2},
                                                 {"write2st64", 2}};
  u32 bytes = 4;
  u32 count = 1;
  for (const std::string& part : split(opcode, opcode.find('.') == std::string::npos ? '_' : '.')) {
    if (widths.contains(part)) bytes = widths.at(part);
    if (counts.contains(part)) count = counts.at(part);
  }
  return bytes * count;
}

// Empty unless the line is an instruction. NVIDIA's start with their address and any predicate, and
// AMD's with a tab.
std::string_view opcode_in(std::string_view line) {
  if (trimmed(line).starts_with("/*")) {
    line = line.substr(std::min(line.find("*/") + 2, line.size()));
  } else if (!line.starts_with('\t') || trimmed(line).starts_with('.')) {
    return {};
  }
  line = trimmed(line);
  if (line.starts_with('@')) line = trimmed(line.substr(std::min(line.find(' '), line.size())));
  return line.substr(0, line.find_first_of(" ;"));
}

InstructionKind kind_of(std::string_view opcode) {
  if (opcode.ends_with("_dpp")) return shuffle;
  const std::string_view base = opcode.substr(0, opcode.find('.'));
  for (const OpcodeFamily& family : kFamilies) {
    if (any_word(family.nvidia, [&](const std::string& word) { return base == word; }) ||
        any_word(family.amd, [&](const std::string& word) { return opcode.starts_with(word); })) {
      return family.kind;
    }
  }
  return other;
}

}  // namespace

InstructionMix::InstructionMix(std::string_view listing) {
  std::map<std::string, u64> opcodes;
  for (const std::string& line : split(listing, '\n')) ++opcodes[std::string(opcode_in(line))];
  for (const auto& [opcode, count] : opcodes) {
    if (opcode.empty() || opcode == "NOP" || opcode == "s_code_end") continue;  // These pad.
    const InstructionKind kind = kind_of(opcode);
    counts_[{kind, has_width(kind) ? bytes_of_opcode(opcode) : 0}] += count;
  }
}

u64 InstructionMix::count(InstructionKind kind) const {
  u64 instructions = 0;
  for (const auto& [key, number] : counts_) instructions += key.first == kind ? number : 0;
  return instructions;
}

std::optional<double> InstructionMix::mean_bytes(InstructionKind kind) const {
  if (count(kind) == 0) return std::nullopt;
  u64 bytes = 0;
  for (const auto& [key, number] : counts_) bytes += key.first == kind ? number * key.second : 0;
  return static_cast<double>(bytes) / static_cast<double>(count(kind));
}

std::vector<Figure> InstructionMix::rows(const std::vector<InstructionMix>& mixes) const {
  std::set<std::pair<InstructionKind, u32>> keys;
  for (const InstructionMix& mix : mixes) {
    for (const auto& [key, count] : mix.counts_) keys.insert(key);
  }
  std::vector<Figure> rows;
  u64 total = 0;
  for (const auto& key : keys) {
    std::string name(std::ranges::find(kFamilies, key.first, &OpcodeFamily::kind)->title);
    if (key.second != 0) name += ", " + plural(key.second, "byte");
    total += rows.emplace_back(Figure{name, counts_.contains(key) ? counts_.at(key) : 0}).value;
  }
  rows.push_back({"instructions in all", total});
  return rows;
}

}  // namespace lanewise
