#pragma once

#include "tests/starter_pair.hpp"

namespace lanewise::test {

// A pair in s/ whose sides have the input x, the output y, the size n and the thread i.
class SearchedPair : public KernelPair {
 protected:
  struct Parts {
    std::string shader;  // the body of main, from line 1; none if it is empty
    std::string kernel;  // likewise
    std::string n = "200";
    std::string x = "type = 'u32', fill = 'random'";
    std::string y = "type = 'u32', count = 'n'";
    std::string grid = "'ceil_div(n, 64)'";
  };

  void write(const Parts& parts) {
    const auto type = [](const std::string& buffer, const char* integer) {
      return buffer.find("f32") != std::string::npos ? "float" : integer;
    };
    std::string manifest = fmt::format(
        "params.n = {}\nbuffers.x = {{ count = 'n', {} }}\nbuffers.y = {{ output = true, {} }}\n"
        "[[pass]]\ngrid = [{}]\nblock = [64]\nargs = ['x', 'y', 'u32:n']\n",
        parts.n, parts.x, parts.y, parts.grid);
    if (!parts.shader.empty()) manifest += "glsl.file = 's.comp'\n";
    if (!parts.kernel.empty()) manifest += "cuda = { file = 's.cu', kernel = 'k' }\n";
    write_text(folder / "s/pair.toml", manifest);
    write_text(folder / "s/s.comp",
               fmt::format(R"(#version 450
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_memory_scope_semantics : require
layout(local_size_x = 64) in; layout(push_constant) uniform P {{ uint n; }};
layout(constant_id = 3) const bool kOff = false;
layout(binding = 0) buffer X {{ {} x[]; }}; layout(binding = 1) coherent buffer Y {{ {} y[]; }};
#line 1
void main() {{ const uint i = gl_GlobalInvocationID.x; {}
}})",
                           type(parts.x, "uint"), type(parts.y, "uint"), parts.shader));
    write_text(
        folder / "s/s.cu",
        fmt::format("__global__ void k(const {}* x, {}* y, unsigned n) {{ const unsigned i = "
                    "blockIdx.x * 64 + threadIdx.x; {}\n}}\n",
                    type(parts.x, "unsigned"), type(parts.y, "unsigned"), parts.kernel));
  }

  // Failing inputs are saved in the test's folder.
  Result simulated(int code, const std::string& flags = "") {
    return checked("s --device sim --save out " + flags, code);
  }

  static std::vector<u32> lines_of(const Finding& finding) {
    std::vector<u32> lines;
    lines.reserve(finding.locations.size());
    for (const Location& at : finding.locations) lines.push_back(at.line);
    return lines;
  }
};

}  // namespace lanewise::test
