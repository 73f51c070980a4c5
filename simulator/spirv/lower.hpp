#pragma once

#include "common/backend/variation.hpp"
#include "simulator/program/program.hpp"
#include "vulkan/frontend/reflection.hpp"

namespace lanewise::sim {

// A shader at one width, with every call inlined. A region's `argument` is its place among the
// interface's bindings, and the push constants come after those.
// What the simulator does not cover becomes an instruction that gives up by name. A module with no
// line information has its disassembly for a source, numbered as spirv-dis prints it.
Program lower_shader(const vulkan::Shader& shader, const vulkan::Interface& interface,
                     const Code& code, const SimulatorOptions& options, u32 width);

}  // namespace lanewise::sim
