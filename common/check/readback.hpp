#pragma once

#include <cstddef>
#include <vector>

#include "common/check/excerpt.hpp"

namespace lanewise {

// The byte that fills a buffer's guard bands, and the buffer itself if it has no first contents.
// It differs between buffers, or a copy that runs past both ends would go unseen. Every bit flips
// from one run to the next, so real data can equal it in one run but not in two.
std::byte poison(std::size_t buffer, std::size_t run);

// Poisons the memory, and then gives it the buffer's first contents, if it has any.
void load_buffer(Memory& memory, const Buffer& buffer, std::byte poison_byte);

void fill_guards(Memory& memory, std::byte value);

// The indices, in order, of the elements outside the buffer that no longer hold `guard`.
std::vector<i64> stray_writes(Memory& memory, std::byte guard, ElementType type);

// The first `size` bytes of the buffer. If they equal one of `known`, that is returned and no
// copy is made, which keeps a passing case's host memory to its inputs and its reference.
Data read_shared(Memory& memory, std::size_t size, std::vector<Data> known);

Excerpt read_ranges(Memory& memory, std::span<const ByteRange> ranges);

}  // namespace lanewise
