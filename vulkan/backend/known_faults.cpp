#include "vulkan/backend/known_faults.hpp"

#include <spirv/unified1/GLSL.std.450.h>

#include "common/lists.hpp"
#include "vulkan/frontend/compiler.hpp"
#include "vulkan/frontend/shader.hpp"

namespace lanewise::vulkan {
namespace {

// Under the Vulkan memory model, a shared or coherent access has a fence of its own.
bool is_fence(const Instruction& instruction) {
  const Word op = instruction.op;
  if (op != spv::OpLoad && op != spv::OpStore)
    return op == spv::OpMemoryBarrier || op == spv::OpAtomicLoad || op == spv::OpAtomicStore;
  const std::size_t mask = op == spv::OpLoad ? 1 : 2;
  return instruction.size() > mask &&
         (instruction[mask] & (spv::MemoryAccessMakePointerAvailableMask |
                               spv::MemoryAccessMakePointerVisibleMask)) != 0;
}

// The loop limit is probed, and marks the versions of lavapipe that have the other faults too.
void add_faults_of_old_lavapipe(const Function& function, const Device& device,
                                std::vector<KnownFault>& faults) {
  const auto add_if = [&](bool applies, const char* text) {
    if (applies) add_once(faults, {text});
  };
  std::set<Id> open_loops;  // by the label that follows each
  for (const Instruction& instruction : function.body) {
    const Word op = instruction.op;
    if (op == spv::OpLoopMerge) {
      open_loops.insert(instruction[0]);
      add_once(faults, {fmt::format("it silently ends a shader's loops after {} iterations in all",
                                    *device.loop_limit),
                        device.loop_limit});
    }
    if (op == spv::OpLabel) open_loops.erase(instruction.result);
    add_if(!open_loops.empty() && is_fence(instruction),
           "it can lose stores after a fence in a loop that subgroups leave at different times");
    add_if(op == spv::OpGroupNonUniformAllEqual, "its subgroupAllEqual(NaN) is true");
    if (op != spv::OpExtInst) continue;
    add_if(instruction[1] == GLSLstd450Fma, "it does not fuse fma()");
    add_if(instruction[1] == GLSLstd450RoundEven && device.subgroup_size == 16,
           "at 16 lanes its roundEven(2.5) is 3");
  }
}

bool uses_subgroups(const Module& module) {
  return std::ranges::any_of(module.declared(spv::OpCapability), [](const Instruction& capability) {
    return capability[0] == spv::CapabilityGroupNonUniform;
  });
}

}  // namespace

std::vector<KnownFault> known_faults(const Plan& plan, const Device& probed) {
  std::vector<KnownFault> faults;
  for (const Pass& pass : plan.passes) {
    if (!pass.vulkan || (probed.linear_lanes && !probed.loop_limit)) continue;
    const Shader shader(compile(pass.vulkan->code), *pass.vulkan);
    for (const Function* function : shader.functions()) {
      if (probed.loop_limit) add_faults_of_old_lavapipe(*function, probed, faults);
    }
    const Dim3 block = pass.vulkan->block;
    if (!probed.linear_lanes && uses_subgroups(shader.module()) &&
        block.x % probed.subgroup_size != 0 && block.x != block.volume()) {
      add_once(faults, {"it does not fill a subgroup across the rows of a block"});
    }
  }
  return faults;
}

}  // namespace lanewise::vulkan
