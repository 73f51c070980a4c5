#pragma once

#include "tests/shell.hpp"

namespace lanewise::test {

// A shell whose folder has the pair that `new` writes, as p: y[i] = x[i] * x[i] for 1,000 elements.
class StarterPair : public Shell {
 protected:
  StarterPair() { EXPECT_EQ(lanewise("new p").code, 0); }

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

}  // namespace lanewise::test
