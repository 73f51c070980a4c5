#include "cli/draft.hpp"

#include <algorithm>

#include "cli/draft_tables.hpp"
#include "common/io/files.hpp"
#include "common/io/temp_folder.hpp"
#include "common/text.hpp"
#include "report/text/escape.hpp"
#include "verify/pair/manifest.hpp"
#include "verify/pair/sources.hpp"
#include "verify/pair/toml.hpp"

namespace lanewise::cli {
namespace {

namespace fs = std::filesystem;

constexpr PerApi<std::string_view> kSideKeys{"cuda", "glsl"};

Api side_of(const fs::path& file) {
  const fs::path extension = file.extension();
  return extension == ".cu" || extension == ".cuh" || extension == ".ptx" ? Api::cuda : Api::vulkan;
}

// [cuda:|glsl:]NAME[=VALUE]
Defines defines_for(Api api, const std::vector<std::string>& given) {
  Defines defines;
  for (const std::string& text : given) {
    const std::size_t equals = text.find('=');
    std::string name = text.substr(0, equals);
    const std::string side = name.substr(0, name.find(':'));
    const bool has_side = side != name && (side == kSideKeys.cuda || side == kSideKeys.vulkan);
    if (has_side) name.erase(0, side.size() + 1);
    if (!is_identifier(name))
      throw InputError("-D cannot be '{}'; it takes NAME or NAME=VALUE", text);
    if (!has_side || side == kSideKeys[api])
      defines[name] = equals == std::string::npos ? "1" : text.substr(equals + 1);
  }
  return defines;
}

PerApi<std::optional<SourceFile>> sources_of(const NewOptions& options) {
  for (const std::string& folder : options.include) {
    if (!fs::is_directory(folder)) throw InputError("-I {} is not a folder", folder);
  }
  PerApi<std::optional<SourceFile>> sources;
  for (const fs::path path : options.sources) {
    const Api api = side_of(path);
    if (sources[api]) {
      throw InputError(
          "--from-sources takes a kernel (.cu or .ptx), a shader (.comp, .hlsl or .spv), or one of "
          "each");
    }
    sources[api] = {path};
    if (path.extension() == ".ptx" || path.extension() == ".spv") continue;
    sources[api]->include = options.include;
    sources[api]->defines = defines_for(api, options.defines);
  }
  (sources.cuda ? sources.cuda : sources.vulkan)->entry = options.kernel;
  return sources;
}

class Draft {
 public:
  explicit Draft(const NewOptions& options) : sources_(sources_of(options)) {
    if (sources_.vulkan) outlines_.vulkan = outline_shader(*sources_.vulkan);
    if (sources_.cuda) {
      outlines_.cuda = outline_kernel(
          *sources_.cuda, (sources_.vulkan ? sources_.vulkan : sources_.cuda)->path.stem());
    }
  }

  // For a manifest in `folder`.
  [[nodiscard]] std::string text(const fs::path& folder) const {
    const auto operands = [&](Api api) {
      return outlines_[api].operands ? &*outlines_[api].operands : nullptr;
    };
    const DraftTables tables(operands(Api::cuda), operands(Api::vulkan));
    const Dim3 block = outlines_.vulkan.block.value_or(Dim3{kGuessedBlock});
    const std::vector<std::string>& args = sources_.vulkan ? tables.args.vulkan : tables.args.cuda;
    std::string text = fmt::format(
        "format = 1\n\n{}\n[[pass]]\n"
        "grid = [\"ceil_div({}, {})\"]  # CHECK: this is one thread for each element.\n"
        "block = [{}, {}, {}]\nargs = [{}]\n",
        tables.text(), tables.size(), block.volume(), block.x, block.y, block.z, join(args));
    for (const Api api : kApis) {
      if (!sources_[api]) continue;
      text += side_table(api, folder);
      if (operands(api) != nullptr && tables.args[api] != args) {
        text += fmt::format("args = [{}]  # CHECK\n", join(tables.args[api]));
      }
    }
    return text;
  }

 private:
  [[nodiscard]] std::string side_table(Api api, const fs::path& folder) const {
    const auto path_text = [&](const fs::path& path) {
      // A link keeps its own name, since its extension and its folder count.
      const fs::path whole = fs::absolute(path);
      return toml_string(
          (fs::relative(whole.parent_path(), fs::absolute(folder)) / whole.filename())
              .lexically_normal()
              .string());
    };
    const SourceFile& source = *sources_[api];
    std::string remark = terminal_escaped(outlines_[api].remark);
    std::ranges::replace(remark, '\n', ' ');
    std::string text =
        fmt::format("\n[pass.{}]{}\nfile = {}\n", kSideKeys[api],
                    remark.empty() ? "" : "  # CHECK: " + remark, path_text(source.path));
    for (const auto& [key, value] : outlines_[api].keys)
      text += fmt::format("{} = {}\n", key, toml_string(value));
    std::vector<std::string> items;
    std::ranges::transform(source.include, std::back_inserter(items), path_text);
    if (!items.empty()) text += fmt::format("include = [{}]\n", join(items));
    items.clear();
    for (const auto& [name, value] : source.defines)
      items.push_back(name + " = " + toml_string(value));
    return items.empty() ? text : text + fmt::format("defines = {{ {} }}\n", join(items));
  }

  PerApi<std::optional<SourceFile>> sources_;
  PerApi<Outline> outlines_;
};

}  // namespace

Code SourceFile::code(Compiler compiler) const {
  Code made = load_code({.file = path, .compiler = compiler, .include = include});
  made.defines = defines;
  return made;
}

std::string draft_manifest(const NewOptions& options) {
  const Draft draft(options);
  const TempFolder trial;
  write_file(trial / kManifestName, {bytes_of(draft.text(trial.path()))});
  try {
    read_manifest(trial.path());
  } catch (const InputError& cause) {
    throw InputError("nothing was written, since a manifest cannot hold the draft: {}",
                     cause.what());
  }
  return draft.text(options.folder);
}

}  // namespace lanewise::cli
