// `new --from-sources`, on sources as real projects have them.

#include "cuda/frontend/compiler.hpp"
#include "tests/starter_pair.hpp"

namespace lanewise::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

class CliDraft : public StarterPair {
 protected:
  // The manifest, in the folder d.
  std::string drafted(const std::string& arguments) {
    const Outcome run = shell("rm -rf d; lanewise new d --from-sources " + arguments);
    EXPECT_EQ(run.code, 0) << run.err;
    return read_text(folder / "d/pair.toml");
  }
};

TEST_F(CliDraft, AShaderTakesItsMacrosAndHeadersAndNamesThoseItLacks) {
  write_text(folder / "inc/head.glsl", "const uint A = 1, STEP = 2;\nstruct BOX { uint N; };\n");
  write_shader(
      "#include \"head.glsl\"\nlayout(local_size_x = 64) in;\n"
      "layout(binding = 0) buffer Y { OUT_TYPE y[]; };\nvoid main() { if (gl_GlobalInvocationID.x "
      "== 0) y[STEP] = OUT_TYPE(FILL); }");
  const Outcome refused = lanewise("new d --from-sources s/s.comp -I inc");
  EXPECT_EQ(refused.code, 2);
  EXPECT_THAT(refused.err, HasSubstr("Undefined macros, it seems: OUT_TYPE, FILL."));
  EXPECT_THAT(drafted("s/s.comp -Iinc -D OUT_TYPE=vec4 -Dglsl:FILL -D cuda:FILL=?"),
              HasSubstr("type = \"f32\"\ncount = \"n * 4\""));
  EXPECT_EQ(checked("d", 0).status, Status::unchecked);
}

TEST_F(CliDraft, RecordsAndHlslAreDrafted) {
  std::filesystem::copy("examples", folder / "e", std::filesystem::copy_options::recursive);
  EXPECT_THAT(drafted("e/quantise/quantise.comp"),
              HasSubstr(R"([["d", "f16"], ["qs", "i8", 32]])"));
  EXPECT_THAT(drafted("e/count-hlsl/count.hlsl e/count-hlsl/count.cu"),
              HasSubstr(R"(entry = "CSMain")"));
  EXPECT_EQ(checked("d", 0).status, Status::unchecked);
}

TEST_F(CliDraft, NoManifestIsWrittenThatCannotBeRead) {
  write_shader("layout(local_size_x = 64) in;\nvoid main() {}");
  drafted("s/s.comp");
  EXPECT_EQ(checked("d --no-simulate", 0).status, Status::unchecked);
  EXPECT_EQ(lanewise("new bad --from-sources s/s.comp -D 'X={unknown}'").code, 2);
  EXPECT_EQ(lanewise("new bad --from-sources s/s.comp -D 1X").code, 2);
  EXPECT_FALSE(std::filesystem::exists(folder / "bad"));
}

TEST_F(CliDraft, AKernelsParametersKeepTheirTypesAndNames) {
  if (const auto cause = refusal<Unsupported>([] { cuda::compiler_version(); });
      cause != "nothing was thrown") {
    GTEST_SKIP() << cause;
  }
  write_text(folder / "k.cu", R"(struct Odd { char c; double d; };
    extern "C" __global__ void plain(const short* in, float4* out, long long count, bool flag) {}
    template <class T, int N> __global__ void __launch_bounds__(128)
    wide(const T* x, T* y, /* rows, */ long n, float gain, uint3 shape, Odd odd, const T* bias = nullptr) {
      y[0] = SCALE;
    })");
  EXPECT_THAT(lanewise("new d --from-sources k.cu --kernel 'wide<float, 4>'").err,
              HasSubstr("Undefined macro, it seems: SCALE."));
  EXPECT_THAT(drafted("k.cu -D SCALE=2"),
              AllOf(HasSubstr(R"(["in", "out", "i64:count", "u8:flag"])"),
                    HasSubstr("type = \"i16\""), HasSubstr("count * 4")));
  EXPECT_THAT(
      drafted("k.cu p/square.comp -D SCALE=2 --kernel 'wide<unsigned, 4>'"),
      HasSubstr(R"(["x", "y", "i64:n", "f32:gain", ["u32:shape_x", "u32:shape_y", "u32:shape_z"], )"
                R"(["u64:0", "u64:0"], "null"])"));
  lanewise("check d --json r.json");
  EXPECT_TRUE(report("r.json").results.at(0).kernel_check.value().compiled);
  EXPECT_THAT(lanewise("new e --from-sources k.cu -D SCALE --kernel plian").err,
              HasSubstr("did you mean 'plain'"));
}

TEST_F(CliDraft, AShaderOverAnImageIsCoveredAndTakesWhatItsHostSupplies) {
  write_text(folder / "first.glsl", "#define word uint\n");
  write_shader(
      "layout(binding = 0) writeonly buffer Y { word y[]; };\n"
      "layout(push_constant) uniform P { int stride, h, w; };\n"
      "void main() { ivec3 at = ivec3(gl_GlobalInvocationID);\n"
      "  if (at.x < w && at.y < h) y[at.y * stride + at.x] = TWICE(3u); }");
  EXPECT_THAT(drafted("s/s.comp --preamble first.glsl -D 'TWICE(v)=((v) * 2u)'"),
              HasSubstr(R"x(["ceil_div(w, 16)", "ceil_div(h, 8)"])x"));
  EXPECT_THAT(checked("d", 0).findings, testing::IsEmpty());  // Every pixel is written.
}

TEST_F(CliDraft, AKernelKeepsItsBufferTypesLaunchBoundsAndDynamicSharedMemory) {
  if (const auto cause = refusal<Unsupported>([] { cuda::compiler_version(); });
      cause != "nothing was thrown") {
    GTEST_SKIP() << cause;
  }
  write_text(folder / "k.cu",
             R"(template <int B> __global__ void __launch_bounds__((B * B) / (2 * 2), 1)
    k(const short* src, double* dst, int count) {
      extern __shared__ double s[];
      dst[0] = s[src[count]];
    })");
  EXPECT_THAT(drafted("k.cu --kernel 'k<16>'"),
              AllOf(HasSubstr(R"(["src", "dst", "i32:count"])"), HasSubstr("block = [64, 1, 1]"),
                    HasSubstr(R"(shared_bytes = "64 * 8")")));
  EXPECT_THAT(drafted("k.cu p/square.comp --kernel 'k<16>'"),
              AllOf(HasSubstr(R"(type = "i16"  # CHECK: the shader has u32)"),
                    HasSubstr("block = [128, 1, 1]"), HasSubstr("block = [64, 1, 1]")));
}

}  // namespace
}  // namespace lanewise::test
