#pragma once

#include <map>
#include <optional>
#include <string_view>
#include <vector>

#include "common/backend/machine_code.hpp"

namespace lanewise {

enum class InstructionKind {
  global_load,
  global_store,
  shared_load,
  shared_store,
  local_load,  // Local memory holds spills and indexed arrays.
  local_store,
  async_copy,
  atomic,
  shuffle,
  vote,
  barrier,
  matrix,
  branch,
  other,
};

// How many instructions of each kind a listing has. It counts lines, not how often they run.
class InstructionMix {
 public:
  // Of NVIDIA's code as nvdisasm prints it, or of AMD's as RADV does.
  explicit InstructionMix(std::string_view listing);

  [[nodiscard]] u64 count(InstructionKind kind) const;

  // The bytes that a lane moves with an average instruction of that kind, if there is any.
  [[nodiscard]] std::optional<double> mean_bytes(InstructionKind kind) const;

  // A row for each kind and width that any of `mixes` has, the same for each, and their total.
  [[nodiscard]] std::vector<Figure> rows(const std::vector<InstructionMix>& mixes) const;

 private:
  std::map<std::pair<InstructionKind, u32>, u64> counts_;  // by kind, and bytes a lane or 0
};

}  // namespace lanewise
