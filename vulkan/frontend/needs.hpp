#pragma once

#include "vulkan/frontend/shader.hpp"

namespace lanewise::vulkan {

// Something optional that a shader uses.
struct Need {
  std::string name;                 // a feature's, or a SPIR-V extension's
  std::vector<std::string> any_of;  // what a device may list to meet it; empty if every device does
  bool is_known = true;             // false if the registry in use does not say
};

std::vector<Need> needs_of(const Shader& shader, const ShaderSettings& settings);

// Throws Unsupported, naming the first that `features` do not meet.
void require_met(std::span<const Need> needs, const std::set<std::string>& features);

// A SPIR-V capability or extension, from the table that scripts/registry.py writes.
struct RegistryRow {
  std::string_view name;
  std::string_view any_of;  // with spaces between
};

std::span<const RegistryRow> registry_rows();

}  // namespace lanewise::vulkan
