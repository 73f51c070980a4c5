#include "verify/pair/reference.hpp"

#include "common/error.hpp"
#include "common/io/array_file.hpp"
#include "common/io/npy.hpp"
#include "common/io/subprocess.hpp"
#include "common/io/temp_folder.hpp"
#include "common/io/watch.hpp"
#include "common/result/json.hpp"
#include "common/text.hpp"

namespace lanewise {
namespace {

namespace fs = std::filesystem;

// The command runs in another folder, so the words that name the pair's files become absolute.
std::vector<std::string> command_of(const Manifest& manifest, const TempFolder& folder) {
  std::vector<std::string> command;
  for (const std::string& word : manifest.reference) {
    std::error_code ignored;
    const fs::path file = manifest.beside(word);
    command.push_back(fs::is_regular_file(file, ignored) ? fs::absolute(file).string() : word);
  }
  command.push_back(folder.path());
  return command;
}

}  // namespace

std::map<std::string, Array> run_reference(const Manifest& manifest, const Settings& params,
                                           std::span<const Buffer> buffers) {
  const TempFolder folder;
  write_settings(folder / "params.json", params);
  // An output's first contents are backdated, to tell afterwards whether they were replaced.
  const auto long_ago = fs::last_write_time(folder.path()) - std::chrono::hours(1);
  for (const Buffer& buffer : buffers) {
    if (!buffer.contents) continue;
    write_npy(folder / (buffer.name + ".npy"), buffer.array_of(buffer.contents));
    fs::last_write_time(folder / (buffer.name + ".npy"), long_ago);
  }

  const std::string shown = join(manifest.reference, " ");
  const Activity activity("the reference");
  const Completion run = run_command(command_of(manifest, folder), folder.path());
  if (!run.succeeded) throw InputError("the reference `{}` failed:\n{}", shown, run.output);

  std::map<std::string, Array> outputs;
  for (const Buffer& buffer : buffers) {
    const fs::path file = folder / (buffer.name + ".npy");
    if (buffer.role == Role::output && fs::exists(file) && fs::last_write_time(file) > long_ago) {
      outputs[buffer.name] = load_array(file, buffer.type);
    }
  }
  if (outputs.empty()) {
    throw InputError("the reference `{}` wrote no output; it must write NAME.npy in its folder",
                     shown);
  }
  return outputs;
}

}  // namespace lanewise
