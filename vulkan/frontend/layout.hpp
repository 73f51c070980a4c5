#pragma once

// Where the parts of a type lie in memory.

#include "vulkan/frontend/shader.hpp"

namespace lanewise::vulkan {

// A type as it is stored. A matrix's strides come from the struct that holds it.
struct StoredType {
  Id id = 0;
  u32 matrix_stride = 0;  // 0 if it is not declared
  bool row_major = false;
};

struct StoredPart {
  StoredType type;
  u64 offset = 0;
};

// Follows the declared offsets and strides. A type that has none, as in shared memory, is laid out
// by the standard storage buffer rules, which is the most room that Vulkan lets it take.
class MemoryLayout {
 public:
  // A cooperative matrix takes the room of one lane's share, of `lanes`.
  explicit MemoryLayout(const Shader& shader, u32 lanes = 1) : shader_(shader), lanes_(lanes) {}

  [[nodiscard]] u64 size(StoredType stored) const;
  [[nodiscard]] u64 alignment(Id id) const;

  // How many members or elements it has; none for a scalar or a runtime array.
  [[nodiscard]] u64 part_count(Id id) const;
  [[nodiscard]] StoredPart part(StoredType stored, u64 index) const;

 private:
  [[nodiscard]] const std::vector<u64>& member_offsets(const Type& structure) const;

  const Shader& shader_;
  u32 lanes_;
  mutable std::map<Id, std::vector<u64>> offsets_;  // of each member, and then of the end
  mutable std::map<Id, u64> alignments_;
};

// The most shared memory that the entry point's variables can take, in any order and padded.
u64 shared_bytes_of(const Shader& shader);

}  // namespace lanewise::vulkan
