#include "verify/pair/sources.hpp"

#include "common/io/files.hpp"

namespace lanewise {

namespace fs = std::filesystem;

Code load_code(const fs::path& file, Compiler compiler, const std::vector<std::string>& include,
               std::vector<std::string> options) {
  Code code{.source = {file.string()},
            .entry = file.filename().string(),
            .compiler = compiler,
            .options = std::move(options)};
  if (file.extension() == ".spv") {
    code.source.text = text_of(read_file(file, kMaxSourceBytes));
    return code;
  }
  code.source.text = read_text_file(file, kMaxSourceBytes);
  code.include_folders = include;
  code.include_folders.insert(code.include_folders.begin(),
                              file.has_parent_path() ? file.parent_path().string() : ".");
  return code;
}

}  // namespace lanewise
