// The runs behind a report, and how they were checked and timed.

#include "report/page/readings.hpp"
#include "report/page/sections.hpp"
#include "report/text/summary.hpp"

namespace lanewise::page {
namespace {

Cell number_cell(std::optional<double> number, std::string (*format)(double)) {
  return number ? Cell{.text = format(*number), .number = number} : Cell{};
}

Cells side_cells(const ResultsFile& file, const Column& column, Api api) {
  const System& system = file.report.system;
  const Device& device = *system.devices[api];
  return {{file.path, fmt::format("{}, lanewise {} ({:.7}{}), seed {}", system.date, system.version,
                                  system.commit, system.commit.ends_with("-dirty") ? "-dirty" : "",
                                  system.seed)},
          {column.side(api)},
          {device.driver, device.compiler},
          time_cell(system.empty_launch_us[api]),
          number_cell(system.copy_gb_per_s[api], format_bandwidth),
          number_cell(system.self_ratio[api],
                      [](double ratio) { return fmt::format("{:.3f}", ratio); })};
}

}  // namespace

Blocks method(const Pool& pool) {
  Blocks blocks;
  for (const Column& column : pool.columns) {
    const Device device = column.system().planning_device();
    Grid grid{{{"Run"}, {"API"}, {"Driver"}, {"Empty launch"}, {"Copy GB/s"}, {"Self ratio"}}};
    for (const ResultsFile* file : column.files) {
      for (const Api api : kApis) {
        if (file->report.system.devices[api]) grid.rows.push_back(side_cells(*file, column, api));
      }
    }
    grid.drop_columns([](const Cell& cell) { return cell.text.empty(); });
    blocks.emplace_back(Heading{column.title});
    blocks.emplace_back(
        Paragraph{fmt::format("{} lanes; UUID {}", device.subgroup_size, device.uuid), Tone::dim});
    blocks.emplace_back(std::move(grid));
  }
  blocks.emplace_back(Heading{"Checking"});
  blocks.emplace_back(Prose{
      "Both APIs run on one device, on the same input bytes, with guard bands and poisoned "
      "outputs. `identical` is equal bit for bit, to each other and to any reference; "
      "`equivalent` agrees under a declared looser rule; `one-sided` ran in one API and "
      "agrees with the reference; `unchecked` had nothing to be compared with. What is `simulated` "
      "ran on lanewise's own model of a GPU, on the CPU, and has no time."});
  blocks.emplace_back(Heading{"Timing"});
  blocks.emplace_back(
      Prose{"Device timestamps surround the passes alone, and the APIs take turns, so that drift "
            "hits both. On a GPU, L2 is flushed before each sample, unless the run is marked "
            "\"warm cache\". A case that failed has no time. An interval covers the noise, "
            "the buffers' places and another run, but not another driver or card; no ratio is made "
            "across two devices. A time under twice that of an empty launch is launch-bound. The "
            "self ratio "
            "is one kernel timed against itself, and should be 0.99 to 1.01."});
  return blocks;
}

}  // namespace lanewise::page
