#include <algorithm>
#include <filesystem>

#include "cli/commands.hpp"
#include "common/io/outputs.hpp"
#include "common/io/watch.hpp"
#include "common/text.hpp"
#include "report/page/formats.hpp"

namespace lanewise::cli {
namespace {

using Format = std::string (*)(std::span<const ResultsFile>);

Format format_of(const std::filesystem::path& output) {
  const std::string extension = in_lower_case(output.extension());
  if (extension == ".html" || extension == ".htm") return page::html;
  if (extension == ".md" || extension == ".markdown") return page::markdown;
  if (extension == ".csv") return page::csv;
  throw InputError("cannot tell the format of {}; end its name with .html, .md or .csv",
                   output.string());
}

}  // namespace

ExitCode report(const ReportOptions& options) {
  std::ranges::for_each(options.inputs, note_read);
  require_output("-o", options.output);
  const Format format = format_of(options.output);
  std::vector<ResultsFile> files(options.inputs.size());
  std::ranges::transform(options.inputs, files.begin(), read_results);
  write_output("-o", options.output, format(files));
  return ExitCode::passed;
}

}  // namespace lanewise::cli
