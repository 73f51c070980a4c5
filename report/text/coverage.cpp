#include "report/text/coverage.hpp"

#include <filesystem>
#include <set>

#include "common/text.hpp"

namespace lanewise {
namespace {

// "a.cu:4-5, 9; b.cu:2"
std::string list_lines(const LineCoverage& files, LineState wanted) {
  constexpr std::size_t kMostFiles = 8;
  std::vector<std::string> parts;
  for (const FileCoverage& file : files) {
    std::vector<u64> numbers;
    for (const auto& [line, state] : file.lines()) {
      if (state == wanted) numbers.push_back(line);
    }
    if (!numbers.empty()) parts.push_back(file.file + ':' + as_ranges(numbers));
  }
  if (parts.size() <= kMostFiles) return join(parts, " and ");
  return fmt::format("{} and lines of {} more files",
                     join(std::span(parts).first(kMostFiles - 1), " and "),
                     parts.size() - (kMostFiles - 1));
}

// Sides that wrote alike are told together.
Table::Cell describe_written(const Coverage& coverage) {
  std::vector<std::string> parts;
  bool is_whole = true;
  for (const OutputWritten& output : coverage.outputs) {
    const auto is_alike = [&](const OutputWritten& other) {
      return other.buffer == output.buffer && other.written == output.written;
    };
    if (&*std::ranges::find_if(coverage.outputs, is_alike) != &output) continue;
    const bool sides_differ =
        std::ranges::count_if(coverage.outputs, is_alike) <
        std::ranges::count(coverage.outputs, output.buffer, &OutputWritten::buffer);
    parts.push_back(fmt::format("{} of {} of {}{}", output.written,
                                plural(output.elements, "element"), output.buffer,
                                !sides_differ              ? ""
                                : output.side == Api::cuda ? " by the kernel"
                                                           : " by the shader"));
    is_whole = is_whole && output.written == output.elements;
  }
  if (parts.empty()) return {};
  const bool is_sample = coverage.blocks_run < coverage.blocks;
  return {(is_sample ? "written in the sample: " : "written: ") + join(parts),
          is_whole || is_sample ? Tone::dim : Tone::warning};
}

Lines describe_search(const SearchSummary& search) {
  std::vector<std::string> varied;
  varied.reserve(search.params.size());
  for (const SearchedParam& param : search.params) {
    varied.push_back(fmt::format("{} values of {} from {} to {}", param.values, param.name,
                                 to_string(param.lowest), to_string(param.highest)));
  }
  if (!search.buffers.empty()) varied.push_back("other inputs in " + join(search.buffers));
  Lines lines;
  if (search.cases > 0) {
    lines.push_back(
        {fmt::format(
             "searched {} on the simulator{}: {}", plural(search.cases, "further case"),
             search.sampled == 0 ? "" : fmt::format(", {} in a sample of blocks", search.sampled),
             join(varied, "; ")),
         Tone::dim});
  }
  if (!search.fixed_params.empty() && search.failing_case.empty()) {
    lines.push_back({fmt::format("only {} was tried; a param with a `min` or a `max` is searched",
                                 to_string(search.fixed_params)),
                     Tone::dim});
  }
  if (search.unfinished > 0) {
    lines.push_back({fmt::format("{} of the search could not be examined: {}",
                                 plural(search.unfinished, "case"), search.why_unfinished),
                     Tone::warning});
  }
  if (!search.saved_in.empty()) lines.push_back({"the failing inputs are in " + search.saved_in});
  return lines;
}

}  // namespace

Table::Cell describe_lines_run(const Coverage& coverage) {
  const LineTally tally = tally_lines(coverage.files);
  if (tally.lines == 0) return {};
  std::string text = fmt::format("{} of {} ran", tally.ran, plural(tally.lines, "source line"));
  for (const auto& [state, words] : {std::pair(LineState::never_ran, "never ran"),
                                     {LineState::partly_ran, "a part never ran"}}) {
    if (const std::string lines = list_lines(coverage.files, state); !lines.empty())
      text += fmt::format("; {}: {}", words, lines);
  }
  return {text, tally.ran == tally.lines ? Tone::dim : Tone::warning};
}

Lines describe_reach(const Result& result) {
  Lines lines;
  if (result.coverage)
    lines = {describe_lines_run(*result.coverage), describe_written(*result.coverage)};
  if (result.search) std::ranges::move(describe_search(*result.search), std::back_inserter(lines));
  std::erase_if(lines, [](const Table::Cell& line) { return line.text.empty(); });
  return lines;
}

// genhtml reads each source, and stops at one that is not there.
std::string lcov_tracefile(const Report& report) {
  namespace fs = std::filesystem;
  LineCoverage all;
  for (const Result& result : report.results) {
    for (FileCoverage file : result.coverage ? result.coverage->files : LineCoverage()) {
      std::error_code missing;
      const fs::path path = fs::canonical(file.file, missing);
      file.file = path.string();
      if (!missing && path.extension() != ".spv" && file.file.find('\n') == std::string::npos)
        merge_lines(all, {file});
    }
  }
  std::string text;
  for (const FileCoverage& file : all) {
    text += fmt::format("TN:\nSF:{}\n", file.file);
    for (const auto& [line, state] : file.lines())
      text += fmt::format("DA:{},{}\n", line, state == LineState::ran ? 1 : 0);
    const LineTally tally = tally_lines({&file, 1});
    text += fmt::format("LF:{}\nLH:{}\nend_of_record\n", tally.lines, tally.ran);
  }
  return text;
}

void drop_repeated_sources(std::span<Result> results) {
  std::set<std::pair<std::string, std::string>> kept;
  for (Result& result : results) {
    if (!result.coverage) continue;
    for (FileCoverage& file : result.coverage->files) {
      if (!kept.emplace(file.file, file.source).second) file.source.clear();
    }
  }
}

}  // namespace lanewise
