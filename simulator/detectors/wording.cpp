#include "simulator/detectors/wording.hpp"

#include <fmt/format.h>

#include <filesystem>

#include "common/io/files.hpp"
#include "common/text.hpp"
#include "simulator/memory/views.hpp"

namespace lanewise::sim {
namespace {

std::string short_name(const Program& program, const Place& place) {
  const std::string file = std::filesystem::path(program.files.at(place.file).name).filename();
  return place.line == 0 ? file : fmt::format("{}:{}", file, place.line);
}

}  // namespace

std::string coordinates(Dim3 size, u64 index) {
  const auto [x, y, z] = position_in(size, index);
  if (size.z > 1) return fmt::format("({}, {}, {})", x, y, z);
  return size.y > 1 ? fmt::format("({}, {})", x, y) : std::to_string(x);
}

const Instruction& instruction_of(const Actor& actor) {
  return actor.grid->program->code[actor.pc];
}

const Access& access_of(const Actor& actor) {
  return actor.grid->program->access_of(instruction_of(actor));
}

const Place& place_of(const Program& program, u32 pc) {
  while (pc + 1 < program.code.size() && program.places[program.code[pc].place].line == 0) ++pc;
  return program.places[program.code[pc].place];
}

std::string source_line(const Program& program, const Place& place) {
  std::string_view text = program.files.at(place.file).text;
  for (u32 line = 1; line < place.line && !text.empty(); ++line) {
    text.remove_prefix(std::min(text.find('\n'), text.size() - 1) + 1);
  }
  constexpr std::size_t kLongest = 200;
  return place.line == 0
             ? ""
             : std::string(trimmed(text.substr(0, text.find('\n'))).substr(0, kLongest));
}

Location location_of(const Program& program, const Place& place, std::string message) {
  return {program.files.at(place.file).name, place.line, std::move(message),
          source_line(program, place)};
}

const Place& caller_outside_headers(const Program& program, const Place& place) {
  const Place* caller = &place;
  while (caller->file != 0 && caller->caller != 0) caller = &program.places[caller->caller];
  return *caller;
}

std::string line_of(const Actor& actor) {
  return short_name(*actor.grid->program, place_of(*actor.grid->program, actor.pc));
}

std::string line_of(const Actor& actor, const Actor& from) {
  const Program& program = *actor.grid->program;
  const Place& place = place_of(program, actor.pc);
  if (place.line == 0) return "an unknown line";
  const Program& other = *from.grid->program;
  const bool in_same_file =
      program.files.at(place.file).name == other.files.at(place_of(other, from.pc).file).name;
  return in_same_file ? fmt::format("line {}", place.line) : line_of(actor);
}

std::string thread_of(const Actor& actor) {
  return "thread " + coordinates(actor.grid->block, actor.grid->threads[actor.slot]);
}

std::string block_of(const Actor& actor) {
  return "block " + coordinates(actor.grid->blocks, actor.block);
}

std::string_view group_word(const Program& program) {
  return program.is_cuda() ? "warp" : "subgroup";
}

std::string full_name_of(const Actor& actor) {
  return fmt::format("{}, {} ({} {}, lane {})", block_of(actor), thread_of(actor),
                     group_word(*actor.grid->program), actor.slot / actor.grid->width,
                     actor.slot % actor.grid->width);
}

std::string list_of(Lanes lanes) {
  std::vector<u64> numbers;
  lanes.for_each([&](u32 lane) { numbers.push_back(lane); });
  return as_ranges(numbers);
}

u64 element_bytes(const Allocation& allocation, const Actor& actor) {
  return allocation.type ? allocation.type->size : bits_of(instruction_of(actor).type) / 8;
}

std::string variable_at(const Actor& actor, u32 window, u64 offset) {
  const Program& program = *actor.grid->program;
  const Access& access = access_of(actor);
  std::string name = program.text(access.name);
  u64 first = access.first;
  auto element = static_cast<i64>(access.element);
  if (const Allocation* const allocation = actor.grid->allocation_at(window)) {
    name = allocation->name;
    if (allocation->resource && allocation->resource->image) {
      const ImageView& image = *allocation->resource->image;
      return name + image.name_of(image.place_at(offset));
    }
    element = static_cast<i64>(element_bytes(*allocation, actor));
    if (!allocation->type && static_cast<i64>(allocation->size) == element && offset == 0)
      element = 0;
    first = 0;
  } else if (access.region == kNone) {
    const Region& region = program.regions[window];
    name = region.name;
    const i64 size = bits_of(instruction_of(actor).type) / 8;
    element = static_cast<i64>(actor.grid->size_of(region)) == size && offset == 0 ? 0 : size;
    first = 0;
  }
  if (element == 0) return name;
  const auto distance = static_cast<i64>(offset - first);
  const i64 index = (distance - (distance < 0 ? element - 1 : 0)) / element;
  // A shader's index has 32 bits, so -1 lies far past the end.
  const bool has_wrapped = access.region != kNone && index >> 31 == 1;
  name += fmt::format("[{}]", has_wrapped ? static_cast<i32>(index) : index);
  if (access.column == 0 || access.region == kNone) return name;
  return fmt::format("{}[{}]", name, static_cast<u64>(distance - index * element) / access.column);
}

std::span<const std::byte> bytes_at(const Step& step, u32 lane, u64 address) {
  constexpr u64 kMostBytesAt = 4096;
  const auto [number, offset] = step.block.locate(address);
  if (number == kNone || offset >= step.block.window(number).size) return {};
  const Window& window = step.block.window(number);
  const u64 begin = window.space == Space::local ? step.slot(lane) * window.size : window.begin;
  return window.storage->bytes(begin + offset, std::min(window.size - offset, kMostBytesAt));
}

std::string text_at(const Step& step, u32 lane, u64 address) {
  constexpr std::size_t kLongest = 1000;
  const std::string_view text = text_of(bytes_at(step, lane, address)).substr(0, kLongest);
  return std::string(text.substr(0, text.find('\0')));
}

void add_location(Finding& finding, const Actor& actor, const std::string& deed) {
  const Program& program = *actor.grid->program;
  const Place& place = place_of(program, actor.pc);
  finding.locations.push_back(
      location_of(program, place, fmt::format("{} {}", full_name_of(actor), deed)));
  if (place.file == 0) return;
  const Place& caller = caller_outside_headers(program, place);
  if (caller.file == 0 && caller.line != 0)
    finding.locations.push_back(location_of(program, caller, "in the call from here"));
}

void name_buffer(Finding& finding, const Actor& actor, const Window& window, u64 offset) {
  if (!window.is_allocation()) return;
  const Allocation& allocation = (*actor.grid->memory)[window.number];
  const auto size = static_cast<i64>(element_bytes(allocation, actor));
  const auto place = static_cast<i64>(window.begin + offset);
  finding.buffer = allocation.name;
  finding.index = (place - (place < 0 ? size - 1 : 0)) / size;
}

}  // namespace lanewise::sim
