#include <fmt/core.h>

#include <algorithm>

#include "common/course/lesson.hpp"
#include "common/course/small_case.hpp"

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

Listing listing_of(const Variant& variant) {
  const Plan plan = small_plan(variant, nominal_device());
  // An exercise's own file comes after any clear or count that prepares for it.
  const auto file_of = [](const Pass& pass) { return pass.cuda->code.source.name; };
  const Pass& first = *std::ranges::find(plan.passes, file_of(plan.passes.back()), file_of);
  return {with_defines(first.cuda->code), with_defines(first.vulkan->code)};
}

}  // namespace lanewise
