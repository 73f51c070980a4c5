#include "verify/pair/graded.hpp"

namespace lanewise {

namespace fs = std::filesystem;

fs::path whole_path(const fs::path& path) {
  return fs::absolute(path.empty() ? "." : path).lexically_normal();
}

fs::path mirrored(const fs::path& root, const fs::path& path) {
  return root / whole_path(path).relative_path();
}

void relocate_sources(Manifest& manifest, const Grading& grading) {
  for (PassSpec& pass : manifest.passes) {
    for (const Api api : kApis) {
      auto& side = pass.sides[api];
      if (!grading.sides[api]) side.reset();
      if (!side) continue;
      side->file = mirrored(grading.sources, side->file);
      if (side->preamble) side->preamble = mirrored(grading.sources, *side->preamble);
      for (std::string& folder : side->include) folder = mirrored(grading.sources, folder);
    }
  }
}

fs::path answers_at(const fs::path& answers, u32 lanes) { return answers / std::to_string(lanes); }

fs::path stored_answers(const fs::path& answers, const Settings& chosen) {
  return answers / to_string(chosen);
}

}  // namespace lanewise
