#include <filesystem>
#include <map>

#include "cli/commands.hpp"
#include "cli/draft.hpp"
#include "common/io/files.hpp"
#include "common/io/npy.hpp"
#include "common/pair/manifest.hpp"
#include "common/report/terminal.hpp"
#include "common/text.hpp"

namespace lanewise::cli {
namespace {

namespace fs = std::filesystem;

constexpr u32 kStarterCount = 1000;
constexpr const char* kStarterExpected = "y.npy";

constexpr const char* kStarterManifest = R"toml(format = 1

[params]
n = {}

[buffers.x]
type = "u32"
count = "n"
fill = "iota"          # or "zeros", "random", "special" or a number; or file = "x.npy"

[buffers.y]
type = "u32"
count = "n"
output = true
compare = "exact"      # or "permutation", {{ ulp = 2 }} or {{ rtol = 1e-5, atol = 0 }}
expected = "{}"     # Optional. Remove or replace it when you change the computation.

[[pass]]
cuda = {{ file = "square.cu", kernel = "square" }}
glsl = {{ file = "square.comp" }}
grid = ["ceil_div(n, 128)"]
block = [128]
args = ["x", "y", "u32:n"]   # For the shader, buffers take the bindings and scalars the push constants.
)toml";

constexpr const char* kStarterKernel =
    R"(__global__ void square(const unsigned* x, unsigned* y, unsigned n) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] = x[i] * x[i];
}
)";

constexpr const char* kStarterShader = R"(#version 450

layout(local_size_x = 128) in;
layout(binding = 0) readonly buffer X { uint x[]; };
layout(binding = 1) writeonly buffer Y { uint y[]; };
layout(push_constant) uniform Args { uint n; };

void main() {
  const uint i = gl_GlobalInvocationID.x;
  if (i < n) y[i] = x[i] * x[i];
}
)";

void require_absent(const fs::path& path) {
  std::error_code ignored;
  if (fs::exists(fs::symlink_status(path, ignored))) {
    throw InputError("{} exists, and `new` overwrites nothing; choose another folder",
                     path.string());
  }
  require_writable(path);
}

void write_starter(const fs::path& folder) {
  const std::map<std::string, std::string> texts{
      {kManifestName, fmt::format(kStarterManifest, kStarterCount, kStarterExpected)},
      {"square.cu", kStarterKernel},
      {"square.comp", kStarterShader}};
  for (const auto& [name, text] : texts) require_absent(folder / name);
  require_absent(folder / kStarterExpected);

  Bytes squares(kStarterCount * sizeof(u32));
  for (u32 i = 0; i < kStarterCount; ++i) writable_as<u32>(squares)[i] = i * i;
  write_npy(folder / kStarterExpected,
            {ElementType::of<u32>(), {kStarterCount}, std::make_shared<Bytes>(std::move(squares))});
  for (const auto& [name, text] : texts) write_file(folder / name, {bytes_of(text)});
}

}  // namespace

ExitCode new_pair(const NewOptions& options) {
  const fs::path folder = options.folder;
  if (folder.empty()) throw InputError("DIR is empty; name the folder to write");
  require_absent(folder / kManifestName);
  const bool drafts = !options.sources.empty();
  if (drafts) {
    write_file(folder / kManifestName, {bytes_of(draft_manifest(options.sources, folder))});
  } else {
    write_starter(folder);
  }
  write_standard_output(Style{}.paragraph(
      Tone::plain,
      fmt::format("Wrote {}. {}: lanewise check {}", (folder / kManifestName).string(),
                  drafts ? "Correct the lines marked CHECK, then" : "Next",
                  shell_word(options.folder)),
      0));
  return ExitCode::passed;
}

}  // namespace lanewise::cli
