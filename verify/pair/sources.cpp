#include "verify/pair/sources.hpp"

#include "common/io/files.hpp"
#include "common/lists.hpp"

namespace lanewise {

namespace fs = std::filesystem;

Code load_code(const LaunchSpec& side) {
  Code code{.source = {side.file.string()},
            .entry = side.file.filename().string(),
            .compiler = side.compiler,
            .options = side.options};
  if (side.file.extension() == ".spv") {
    code.source.text = text_of(read_file(side.file, kMaxSourceBytes));
    return code;
  }
  const auto folder_of = [](const fs::path& file) {
    return file.has_parent_path() ? file.parent_path().string() : ".";
  };
  code.source.text = read_text_file(side.file, kMaxSourceBytes);
  code.include_folders = side.include;
  code.include_folders.insert(code.include_folders.begin(), folder_of(side.file));
  if (side.preamble) {
    code.preamble = {side.preamble->string(), read_text_file(*side.preamble, kMaxSourceBytes)};
    add_once(code.include_folders, folder_of(*side.preamble));
  }
  return code;
}

}  // namespace lanewise
