#pragma once

#include "cuda/frontend/compiler.hpp"
#include "tests/shell.hpp"

namespace lanewise::test {

// A shell whose folder has the pair that `new` writes, as p: y[i] = x[i] * x[i] for 1,000 elements.
class StarterPair : public Shell {
 protected:
  // Its size has no limits, so that nothing is searched.
  StarterPair() {
    EXPECT_EQ(lanewise("new p").code, 0);
    edit("p/pair.toml", "{ value = 1000, min = 0 }", "1000");
  }

  // Replaces the first `from` in a file.
  void edit(const std::string& file, const std::string& from, const std::string& to) {
    std::string text = read_text(folder / file);
    ASSERT_NE(text.find(from), std::string::npos) << file << " lacks " << from;
    write_text(folder / file, text.replace(text.find(from), from.size(), to));
  }

  // s/pair.toml, for a shader alone with blocks of 64. `buffers` and `args` are the manifest's.
  void write_shader(const std::string& glsl, const std::string& buffers = kOneOutput,
                    const std::string& args = "'y'") {
    write_text(folder / "s/s.comp", "#version 450\n" + glsl);
    write_text(folder / "s/pair.toml", "[buffers]\n" + buffers +
                                           "\n[[pass]]\nglsl.file = 's.comp'\n" +
                                           "grid = [1]\nblock = [64]\nargs = [" + args + "]\n");
  }

  // s/pair.toml, with no reference. Each body starts at line 2, and has y and the thread i.
  void write_pair(const std::string& kernel, const std::string& shader,
                  const std::string& type = "u32") {
    write_text(folder / "s/s.cu",
               fmt::format("__global__ void k({}* y) {{ const unsigned i = threadIdx.x;\n{}\n}}\n",
                           type == "u32" ? "unsigned" : "float", kernel));
    write_shader(
        fmt::format(
            "#extension GL_KHR_shader_subgroup_arithmetic : require\n#extension "
            "GL_EXT_debug_printf : require\n"
            "layout(local_size_x = 64) in; layout(binding = 0) buffer Y {{ {} y[]; }};\n#line 1\n"
            "void main() {{ const uint i = gl_LocalInvocationID.x;\n{}\n}}\n",
            type == "u32" ? "uint" : "float", shader),
        fmt::format("y = {{ type = '{}', count = 64, output = true }}", type));
    edit("s/pair.toml", "glsl.file", "cuda = { file = 's.cu', kernel = 'k' }\nglsl.file");
  }

  // The first result of `check`, which must exit with `code`.
  Result checked(const std::string& arguments, int code, const std::string& variables = "") {
    const Outcome run = shell(variables + " lanewise check --json r.json " + arguments);
    EXPECT_EQ(run.code, code) << run.out << run.err;
    return report("r.json").results.at(0);
  }

  static constexpr const char* kOneOutput = "y = { type = 'u32', count = 64, output = true }";
  static constexpr const char* kDeclaresY =
      "layout(local_size_x = 64) in;\nlayout(binding = 0) buffer Y { uint y[]; };\n"
      "#define i gl_LocalInvocationID.x\n";
};

// For tests that simulate kernels.
class KernelPair : public StarterPair {
 protected:
  void SetUp() override {
    try {
      cuda::compiler_version();
    } catch (const Unsupported& cause) {
      GTEST_SKIP() << cause.what();
    }
  }
};

}  // namespace lanewise::test
