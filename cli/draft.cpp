#include "cli/draft.hpp"

#include <algorithm>
#include <bit>

#include "cli/draft_tables.hpp"
#include "common/io/files.hpp"
#include "common/io/temp_folder.hpp"
#include "common/plan/macros.hpp"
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

// Those of the form [cuda:|glsl:]TEXT that are for this side.
std::vector<std::string> those_for(Api api, const std::vector<std::string>& given) {
  std::vector<std::string> own;
  for (const std::string& text : given) {
    const std::size_t colon = text.find(':');
    const std::string side = colon == std::string::npos ? "" : text.substr(0, colon);
    if (side == kSideKeys[api]) own.push_back(text.substr(colon + 1));
    if (side != kSideKeys.cuda && side != kSideKeys.vulkan) own.push_back(text);
  }
  return own;
}

// As square as powers of two allow, in two dimensions.
Dim3 block_of(u64 threads, bool is_2d) {
  const u64 width = is_2d ? u64{1} << std::bit_width(threads) / 2 : threads;
  return {width, threads / width};
}

std::string launch_lines(const DraftTables& tables, Dim3 block) {
  const std::vector<std::string>& extents = tables.extents();
  const std::string grid = extents.size() == 1
                               ? fmt::format("\"ceil_div({}, {})\"", extents[0], block.volume())
                               : fmt::format(R"x("ceil_div({}, {})", "ceil_div({}, {})")x",
                                             extents[0], block.x, extents[1], block.y);
  return fmt::format(
      "grid = [{}]  # CHECK: this is one thread for each element.\nblock = [{}, {}, {}]\n", grid,
      block.x, block.y, block.z);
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
    for (const std::string& text : those_for(api, options.defines)) {
      const auto [name, value] = read_define(text);
      sources[api]->defines[name] = value;
    }
    for (const std::string& file : those_for(api, options.preambles)) {
      if (sources[api]->preamble) throw InputError("a side takes only one --preamble");
      sources[api]->preamble = file;
    }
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
    const Outline& kernel = outlines_.cuda;
    const bool is_2d = kernel.is_2d || outlines_.vulkan.is_2d;
    const DraftTables tables(operands(Api::cuda), operands(Api::vulkan), is_2d);
    const Dim3 kernels_own = kernel.block.value_or(block_of(
        std::min(kernel.likely_threads.value_or(kGuessedBlock), kernel.most_threads), is_2d));
    // A shader that leaves only its x open has no y to set.
    const bool is_flat = sources_.vulkan && !outlines_.vulkan.is_2d;
    const Dim3 block =
        outlines_.vulkan.block.value_or(is_flat ? Dim3{kernels_own.volume()} : kernels_own);
    const Dim3 kernels_block =
        kernel.block || block.volume() > kernel.most_threads ? kernels_own : block;
    const std::vector<std::string>& args = sources_.vulkan ? tables.args.vulkan : tables.args.cuda;
    std::string text = fmt::format("format = 1\n\n{}\n[[pass]]\n{}args = [{}]\n", tables.text(),
                                   launch_lines(tables, block), join(args));
    for (const Api api : kApis) {
      if (!sources_[api]) continue;
      text += side_table(api, folder);
      if (api == Api::cuda && kernels_block != block) text += launch_lines(tables, kernels_block);
      if (const u64 bytes = outlines_[api].shared_bytes_a_thread; bytes > 0) {
        text += fmt::format(
            "shared_bytes = \"{} * {}\"  # CHECK: this is one `extern __shared__` element for each "
            "thread.\n",
            kernels_block.volume(), bytes);
      }
      if (operands(api) != nullptr && tables.args[api] != args) {
        text += fmt::format("args = [{}]  # CHECK\n", join(tables.args[api]));
      }
    }
    return text;
  }

  // The pass that it joins gives its grid, block and args.
  [[nodiscard]] std::string added_side(Api api, const fs::path& folder) const {
    std::vector<std::string> names;
    for (const Operand& operand : outlines_[api].operands.value_or(std::vector<Operand>()))
      names.push_back(operand.name);
    return fmt::format("{}# CHECK: it takes ({}). If the pass's `args` differ, give it its own.\n",
                       side_table(api, folder), terminal_escaped(join(names)));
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
    if (source.preamble) text += fmt::format("preamble = {}\n", path_text(*source.preamble));
    std::vector<std::string> items;
    std::ranges::transform(source.include, std::back_inserter(items), path_text);
    if (!items.empty()) text += fmt::format("include = [{}]\n", join(items));
    items.clear();
    for (const auto& [name, value] : source.defines)
      items.push_back((is_identifier(name) ? name : toml_string(name)) + " = " +
                      toml_string(value));
    return items.empty() ? text : text + fmt::format("defines = {{ {} }}\n", join(items));
  }

  PerApi<std::optional<SourceFile>> sources_;
  PerApi<Outline> outlines_;
};

}  // namespace

Code SourceFile::code(Compiler compiler) const {
  Code made =
      load_code({.file = path, .compiler = compiler, .include = include, .preamble = preamble});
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

std::optional<std::string> with_other_side(const NewOptions& options) {
  const fs::path path = fs::path(options.folder) / kManifestName;
  if (options.sources.size() != 1 || !fs::is_regular_file(path)) return std::nullopt;
  const Api api = side_of(options.sources.front());
  try {
    const Manifest manifest = read_manifest(path);
    if (manifest.passes.size() != 1 || manifest.passes.front().sides[api]) return std::nullopt;
  } catch (const InputError&) {
    return std::nullopt;
  }
  std::string text =
      read_text_file(path, kMaxSourceBytes) + Draft(options).added_side(api, options.folder);
  const TempFolder trial;  // A pass that is an inline table cannot be added to.
  write_file(trial / kManifestName, {bytes_of(text)});
  read_toml(trial / kManifestName);
  return text;
}

}  // namespace lanewise::cli
