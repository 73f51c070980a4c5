#pragma once

#include "common/backend/backend.hpp"
#include "cuda/frontend/compiler.hpp"

namespace lanewise::cuda {

// For an H100, with line numbers, and with no cubin if the source is PTX and there is no assembler.
// Throws Unsupported if the compiler, or one of the toolkit's headers, is not installed.
Translation translate_without_gpu(const Code& code);
CompiledKernel compile_without_gpu(const Code& code);

// The kernel's code for sm_<architecture>, or with no GPU for an H100.
MachineCode machine_code(const Launch& launch, int architecture);
MachineCode machine_code_without_gpu(const Launch& launch);

// Compiles a plan's kernels likewise, and holds their arguments to them.
Inspection inspect(const Plan& plan);

}  // namespace lanewise::cuda
