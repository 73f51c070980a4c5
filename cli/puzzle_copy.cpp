#include "cli/puzzle_copy.hpp"

#include "common/io/files.hpp"
#include "common/text.hpp"
#include "course/lessons/puzzle.hpp"
#include "report/text/terminal.hpp"

namespace lanewise::cli {

// What cannot be read is left for the run to report.
std::optional<PuzzleCopy> PuzzleCopy::named_by(const RunOptions& options) {
  const std::vector<std::string>& what = options.selection.what;
  if (what.size() != 1 || !names_pair(what[0])) return std::nullopt;
  try {
    const Manifest manifest = read_manifest(what[0]);
    const auto found = std::ranges::find(catalog(), manifest.name, &Exercise::name);
    if (found == catalog().end() || found->family != Family::puzzle) return std::nullopt;
    PuzzleCopy copy;
    copy.puzzle_ = &*found;
    for (const Api api : kApis) {
      const auto& side = manifest.passes.front().sides[api];
      if (!side) continue;
      copy.files_.push_back(side->file);
      copy.is_attempted_[api] = trimmed(read_text_file(side->file, kMaxSourceBytes)) !=
                                trimmed(blank_source(*found, api).text);
    }
    return copy;
  } catch (const InputError&) {
    return std::nullopt;
  }
}

RunOptions PuzzleCopy::suited(RunOptions options) const {
  DeviceOptions& device = options.device;
  const bool wants_a_device = options.selection.timed || !options.simulates ||
                              options.required.both_apis || device.validate;
  if (device.device.empty() && !wants_a_device) device.device = kSimulator;
  if (device.wanted.cuda && device.wanted.vulkan && is_attempted_.cuda != is_attempted_.vulkan) {
    device.wanted = is_attempted_;
    options.why_one_side = "its code is not filled in, and need not be";
  }
  return options;
}

std::string PuzzleCopy::closing_words(const RunOptions& options, ExitCode code) const {
  const Style style = Style::of(stdout);
  if (!is_attempted_.cuda && !is_attempted_.vulkan)
    return style.paragraph(Tone::warning,
                           "Nothing is filled in yet. Edit " + join(files_, " or ") + '.', 0);
  if (code == ExitCode::mismatch) {
    return style.paragraph(Tone::plain,
                           fmt::format("Not solved yet. README.md has a hint, and `lanewise trace "
                                       "{}` shows each line's values.",
                                       shell_word(options.selection.what[0])),
                           0);
  }
  if (code != ExitCode::passed || !options.simulates) return "";
  const Exercise* next = puzzle_after(*puzzle_);
  return style.paragraph(
      Tone::good,
      next == nullptr ? "Solved, and that was the last puzzle."
                      : fmt::format("Solved. Next: lanewise new my-{0} --from {0}", next->name),
      0);
}

}  // namespace lanewise::cli
