#pragma once

#include "common/worker/worker.hpp"
#include "report/disassembly/disassemble.hpp"

namespace lanewise {

// Does in a worker what disassemble.hpp describes.
std::vector<Disassembly> disassemble(Worker worker, const SelectionOptions& selection,
                                     bool for_radv);

// The worker's end of that.
Calls disassembly_calls();

}  // namespace lanewise
