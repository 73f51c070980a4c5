#include "simulator/views/traced_values.hpp"

#include <algorithm>
#include <utility>

#include "common/text.hpp"
#include "simulator/detectors/wording.hpp"

namespace lanewise::sim {
namespace {

constexpr u64 kMostSharedElements = 1056;  // a tile of 32 by 33

std::string text_of_number(Element number, bool is_mask = false) {
  if (is_mask && !number.type.is_float())
    return number.bits == 0 ? "0" : fmt::format("0x{:0{}x}", number.bits, 2 * number.type.size);
  const std::string text = number.to_string();
  return text.substr(0, text.find(" ("));
}

// PTX often moves a float as plain bits, so a buffer's own type is the better guide.
ElementType type_moved(const AccessEvent& event) {
  const ElementType moved = element_type_of(event.step.instruction().type);
  if (!event.memory.is_allocation()) return moved;
  const ElementType held = (*event.step.grid.memory)[event.memory.number].type.value_or(moved);
  return held.record == nullptr && event.how.bytes % held.size == 0 ? held : moved;
}

// Nor does PTX say whether an integer in memory has a sign. One that is just below 0 is taken to.
Element with_likely_sign(Element number) {
  constexpr u64 kLeastNegative = 0xff000000;
  if (number.type == ElementType::of<u32>() && number.bits >= kLeastNegative)
    number.type = ElementType::of<i32>();
  return number;
}

std::string value_in_memory(const AccessEvent& event, u32 lane, bool is_mask) {
  const Window& window = event.memory;
  const u64 begin =
      event.offset(lane) +
      (window.space == Space::local ? event.step.slot(lane) * window.size : window.begin);
  const auto bytes = window.storage->bytes(begin, event.how.bytes);
  if (window.storage->next_undefined(begin, begin + bytes.size()) < begin + bytes.size())
    return "unset";
  const bool is_typed = !event.step.grid.program->is_cuda() ||
                        (window.is_allocation() && (*event.step.grid.memory)[window.number].type);
  const ElementType type = type_moved(event);
  std::vector<std::string> parts;
  for (std::size_t i = 0; i < bytes.size() / type.size; ++i) {
    const Element number = Element::at(type, bytes, i);
    parts.push_back(text_of_number(is_typed ? number : with_likely_sign(number), is_mask));
  }
  return parts.size() == 1 ? parts[0] : "(" + join(parts) + ")";
}

}  // namespace

void TracedValues::follow_masks(const Step& step) {
  const Instruction& instruction = step.instruction();
  const Program& program = *step.grid.program;
  const Op op = instruction.op;
  const u32 region = is_access(op) ? program.access_of(instruction).region : kNone;
  if (op == Op::store && region != kNone && program.regions[region].space == Space::local) {
    mask_regions_.erase(region);
    if (is_mask_[instruction.in.at(2).row()]) mask_regions_.insert(region);
  }
  const bool keeps_bits = op == Op::copy || op == Op::bit_and || op == Op::bit_or ||
                          op == Op::bit_xor || op == Op::select ||
                          (op == Op::convert && !is_float(instruction.type));
  const bool is_mask = op == Op::ballot || op == Op::match || mask_regions_.contains(region) ||
                       (keeps_bits && std::ranges::any_of(instruction.in, [&](Register read) {
                          return is_mask_[read.row()];
                        }));
  for (const Register written : instruction.out) is_mask_[written.row()] = is_mask;
}

// A compiler moves a variable from one register to another, which changes nothing.
std::optional<TracedValue> TracedValues::stepped(const Step& step) {
  const Instruction& instruction = step.instruction();
  follow_masks(step);
  if (instruction.op != Op::copy || instruction.get<TextId>() == TextId{}) return std::nullopt;
  const RegisterFile& registers = step.subgroup.registers;
  const Register held = instruction.in[0];
  TracedValue value{step.grid.program->text_of(instruction),
                    std::vector<std::string>(step.grid.width)};
  const u32 call = step.grid.program->places[instruction.place].caller;
  std::vector<std::string>& before = variables_[{call, value.name}];
  before.resize(step.grid.width, "unset");
  bool has_changed = false;
  step.lanes.for_each([&](u32 lane) {
    value.lanes[lane] =
        registers.tainted(held).has(lane)
            ? "unset"
            : text_of_number({element_type_of(instruction.from), registers.get(held, lane)},
                             is_mask_[held.row()]);
    has_changed =
        std::exchange(before[lane], value.lanes[lane]) != value.lanes[lane] || has_changed;
  });
  return has_changed ? std::optional(std::move(value)) : std::nullopt;
}

TracedValue TracedValues::moved_by(const AccessEvent& event) {
  const Step& step = event.step;
  const bool is_read = event.how.op == Op::load;
  const bool is_mask = event.how.op == Op::store && is_mask_[step.instruction().in.at(2).row()];
  const std::vector<std::string> blank(step.grid.width);
  TracedValue value{"", blank, blank, is_read};
  (is_read ? step.lanes : event.wrote).for_each([&](u32 lane) {
    value.places[lane] = variable_at(step.actor(lane), event.window, event.offset(lane));
    value.lanes[lane] = value_in_memory(event, lane, is_mask);
    value.name = value.places[lane].substr(0, value.places[lane].find('['));
  });
  return value;
}

void TracedValues::learn_type(const AccessEvent& event) {
  if (event.memory.space == Space::shared)
    shared_types_.try_emplace(event.window, type_moved(event));
}

std::vector<SharedArray> TracedValues::shared_memory(const Grid& grid, const Block& block) {
  const auto shown_bytes = [&](u32 region, ElementType type) {
    return std::min(block.windows[region].size / type.size, kMostSharedElements) * type.size;
  };
  Bytes now;
  for (const auto& [region, type] : shared_types_) {
    const Window& window = block.windows[region];
    const auto bytes = window.storage->bytes(window.begin, shown_bytes(region, type));
    now.insert(now.end(), bytes.begin(), bytes.end());
    std::copy_n(window.storage->undefined() + window.begin, bytes.size(), std::back_inserter(now));
  }
  if (std::exchange(shared_bytes_, now) == now) return {};

  std::vector<SharedArray> arrays;
  for (const auto& [region, type] : shared_types_) {
    const Window& window = block.windows[region];
    SharedArray& array = arrays.emplace_back(SharedArray{grid.program->regions[region].name});
    for (u64 at = window.begin; at < window.begin + shown_bytes(region, type); at += type.size) {
      const Element number = Element::at(type, window.storage->bytes(at, type.size), 0);
      const bool is_set = window.storage->next_undefined(at, at + type.size) >= at + type.size;
      array.values.push_back(
          is_set ? text_of_number(grid.program->is_cuda() ? with_likely_sign(number) : number)
                 : "");
    }
  }
  return arrays;
}

}  // namespace lanewise::sim
