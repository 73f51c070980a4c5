#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <string>

#include "vulkan/backend/pipeline.hpp"

namespace lanewise::vulkan {

// Pipelines by their code and settings, kept for the life of a backend. Safe on several threads.
class PipelineCache {
 public:
  const Pipeline& get(const Context& context, const Spirv& spirv, const Interface& interface,
                      const ShaderSettings& settings);

 private:
  struct Entry {
    std::mutex creating;
    std::optional<Pipeline> pipeline;
  };

  std::mutex finding_;
  std::map<std::pair<Spirv, std::string>, Entry> entries_;
};

}  // namespace lanewise::vulkan
