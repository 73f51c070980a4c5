#include "vulkan/instructions.hpp"

#include "common/error.hpp"

namespace lanewise::vulkan {

std::vector<Instruction> instructions(const Spirv& spirv) {
  std::vector<Instruction> all;
  for (std::size_t at = kHeaderWords; at < spirv.size(); at += all.back().size()) {
    const std::size_t words = spirv[at] >> spv::WordCountShift;
    if (words == 0 || words > spirv.size() - at) throw InputError("the shader's SPIR-V is damaged");
    all.emplace_back(&spirv[at], words);
  }
  return all;
}

}  // namespace lanewise::vulkan
