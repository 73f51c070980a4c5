#pragma once

// How findings name lines, threads and memory, in the words of the code's own language.

#include "common/result/finding.hpp"
#include "simulator/machine/events.hpp"

namespace lanewise::sim {

const Instruction& instruction_of(const Actor& actor);
const Access& access_of(const Actor& actor);

// The line of an instruction. One that has none takes the next one's.
const Place& place_of(const Program& program, u32 pc);
std::string source_line(const Program& program, const Place& place);
Location location_of(const Program& program, const Place& place, std::string message = {});

// The call that led into a header. A line that has none is its own.
const Place& caller_outside_headers(const Program& program, const Place& place);

// "reduce.comp:14"
std::string line_of(const Actor& actor);

// "line 12", or "other.glsl:12" if `from` is in another file.
std::string line_of(const Actor& actor, const Actor& from);

// "3", or "(1, 2)"
std::string coordinates(Dim3 size, u64 index);

// "thread 3", or "thread (1, 2)" in a block of rows
std::string thread_of(const Actor& actor);

// "block 2", or "block (2, 1)"
std::string block_of(const Actor& actor);

// "block 2, thread 35 (subgroup 1, lane 3)"
std::string full_name_of(const Actor& actor);

// "subgroup", or "warp"
std::string_view group_word(const Program& program);

// "0, 4-7"
std::string list_of(Lanes lanes);

// What an index into it counts: its own type, or else that of the actor's access.
u64 element_bytes(const Allocation& allocation, const Actor& actor);

// "s[67]": what lies at `offset` in a window, as the actor's access sees it.
std::string variable_at(const Actor& actor, u32 window, u64 offset);

// The bytes at an address, as a lane sees them: up to a few thousand, and those up to a NUL.
std::span<const std::byte> bytes_at(const Step& step, u32 lane, u64 address);
std::string text_at(const Step& step, u32 lane, u64 address);

// Where the actor is, and where that was called from if it is in a header.
void add_location(Finding& finding, const Actor& actor, const std::string& deed);

// Sets `buffer` and `index`, if the window leads to an allocation.
void name_buffer(Finding& finding, const Actor& actor, const Window& window, u64 offset);

}  // namespace lanewise::sim
