#include <fmt/core.h>

#include <algorithm>

#include "common/course/lesson.hpp"
#include "common/course/specimen.hpp"

namespace lanewise {
namespace {

// Only the macros that the source itself names. GLSL's `#version` has to stay first.
Source with_defines(const Code& code) {
  std::string lines;
  for (const auto& [name, value] : code.defines) {
    if (code.source.text.find(name) != std::string::npos)
      lines += fmt::format("#define {} {}\n", name, value);
  }
  Source source = code.source;
  source.text.insert(source.text.starts_with("#version") ? source.text.find('\n') + 1 : 0, lines);
  return source;
}

}  // namespace

Listing listing_of(const Exercise& exercise, const Variant& variant) {
  const Plan plan = specimen_plan(variant, nominal_device());
  // An exercise's own work comes after any clear or count that prepares for it.
  for (auto pass = plan.passes.rbegin(); pass != plan.passes.rend(); ++pass) {
    if (pass->cuda && pass->vulkan)
      return {with_defines(pass->cuda->code), with_defines(pass->vulkan->code)};
  }
  return {with_defines(plan.passes.back().cuda.value().code),
          {"", fmt::format("// {}/{} has no shader.\n", exercise.name, variant.name)}};
}

}  // namespace lanewise
