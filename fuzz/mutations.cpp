// A changed byte rarely gets past a validator. These change whole operands and instructions.

#include <algorithm>
#include <array>
#include <cctype>
#include <cstring>
#include <random>
#include <string>
#include <vector>

#include "vulkan/frontend/spirv.hpp"

extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t most);

namespace lanewise {
namespace {

using vulkan::Word;

constexpr std::array<Word, 16> kEdges{0,  1,   2,    3,      4,       8,          31,         32,
                                      64, 129, 4096, 0xffff, 1 << 20, 0x7fffffff, 0x80000000, ~0U};

class Dice {
 public:
  explicit Dice(unsigned seed) : engine_(seed) {}

  std::size_t below(std::size_t bound) { return engine_() % bound; }
  template <class List>
  auto& one_of(List& list) {
    return list[below(list.size())];
  }

 private:
  std::mt19937 engine_;
};

// Drops, repeats or moves an instruction.
template <class Line>
void rearrange(std::vector<Line>& lines, Dice& dice) {
  const std::size_t from = dice.below(lines.size());
  const Line line = lines[from];
  const std::size_t how = dice.below(3);
  if (how != 0) lines.erase(lines.begin() + from);
  if (how != 1) lines.insert(lines.begin() + std::min(from + dice.below(16), lines.size()), line);
}

std::string mutated_spirv(const std::string& input, Dice& dice) {
  vulkan::Spirv words(input.size() / sizeof(Word));
  std::memcpy(words.data(), input.data(), words.size() * sizeof(Word));
  std::vector<vulkan::Spirv> lines;
  for (std::size_t at = vulkan::kHeaderWords; at < words.size(); at += lines.back().size()) {
    const std::size_t size = std::clamp<std::size_t>(words[at] >> 16, 1, words.size() - at);
    lines.emplace_back(words.begin() + at, words.begin() + at + size);
  }
  if (lines.empty()) return input;

  vulkan::Spirv& line = dice.one_of(lines);
  const std::size_t operand = dice.below(line.size());
  std::vector<Word> alike;  // what the same instruction has there elsewhere
  for (const vulkan::Spirv& other : lines) {
    if (other[0] == line[0] && other.size() == line.size()) alike.push_back(other[operand]);
  }
  switch (dice.below(6)) {
    case 0: rearrange(lines, dice); break;
    case 1: line.back() = line.size() > 1 ? dice.one_of(kEdges) : line.back(); break;
    case 2: line[operand] += static_cast<Word>(dice.below(17)) - 8; break;
    case 3: line[0] += static_cast<Word>(dice.below(9)) - 4; break;
    default: line[operand] = dice.one_of(alike);
  }
  std::string output = input.substr(0, vulkan::kHeaderWords * sizeof(Word));
  for (const vulkan::Spirv& each : lines)
    output.append(reinterpret_cast<const char*>(each.data()), each.size() * sizeof(Word));
  return output;
}

std::string mutated_ptx(const std::string& input, Dice& dice) {
  // A token is a name, a number, a qualifier with its dot, or any other single letter.
  std::vector<std::vector<std::string>> lines{{""}};
  for (std::size_t i = 0; i < input.size(); ++i) {
    const auto is_letter = [&](std::size_t at) {
      return std::isalnum(static_cast<unsigned char>(input[at])) != 0 || input[at] == '_';
    };
    const bool joins =
        i > 0 && is_letter(i) && (is_letter(i - 1) || std::strchr("%.$", input[i - 1]) != nullptr);
    if (!joins) lines.back().emplace_back();
    lines.back().back() += input[i];
    if (input[i] == '\n') lines.push_back({""});
  }
  std::vector<std::string*> places;
  for (auto& line : lines) {
    for (std::string& token : line) {
      if (token.size() > 1 || std::isdigit(static_cast<unsigned char>(token[0])) != 0)
        places.push_back(&token);
    }
  }
  if (places.empty()) return input;

  std::string& token = *dice.one_of(places);
  std::erase_if(places, [&](const std::string* other) {
    return (*other)[0] != token[0] &&
           (std::isalpha((*other)[0] & 0x7f) == 0 || std::isalpha(token[0] & 0x7f) == 0);
  });
  switch (dice.below(6)) {
    case 0: rearrange(lines, dice); break;
    case 1:
      token = std::to_string(std::int64_t{static_cast<std::int32_t>(dice.one_of(kEdges))} *
                             (dice.below(4) == 0 ? 1L << 32 : 1));
      break;
    case 2: token += *dice.one_of(places); break;
    default: token = *dice.one_of(places);
  }
  std::string output;
  for (const auto& line : lines) {
    for (const std::string& each : line) output += each;
  }
  return output;
}

}  // namespace
}  // namespace lanewise

extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size,
                                               std::size_t most, unsigned seed) {
  using namespace lanewise;
  Dice dice(seed);
  if (dice.below(10) == 0) return LLVMFuzzerMutate(data, size, most);
  const std::string input(reinterpret_cast<const char*>(data), size);
  const std::string output =
      input.starts_with("\x03\x02\x23\x07") ? mutated_spirv(input, dice) : mutated_ptx(input, dice);
  return output.copy(reinterpret_cast<char*>(data), most);
}
