#include <algorithm>
#include <map>

#include "cli/commands.hpp"
#include "common/io/files.hpp"
#include "common/text.hpp"
#include "report/disassembly/calls.hpp"
#include "report/disassembly/mix.hpp"
#include "report/text/side_by_side.hpp"

namespace lanewise::cli {
namespace {

// The names by which RADV may know a chip, which have changed between its versions.
std::vector<std::string> radv_names(const std::string& target) {
  static const std::map<std::string, std::string> families{
      {"gfx803", "polaris10"}, {"gfx900", "vega10"},  {"gfx906", "vega20"},  {"gfx1010", "navi10"},
      {"gfx1030", "navi21"},   {"gfx1031", "navi22"}, {"gfx1032", "navi23"}, {"gfx1033", "vangogh"},
      {"gfx1100", "navi31"},   {"gfx1101", "navi32"}, {"gfx1102", "navi33"}};
  if (!families.contains(target)) return {target};
  if (target.starts_with("gfx11")) return {target, families.at(target)};
  return {families.at(target)};
}

std::vector<Disassembly> for_amd_chip(const std::string& target,
                                      const SelectionOptions& selection) {
  for (const std::string& name : radv_names(target)) {
    try {
      return lanewise::disassemble(Worker({}, {{"RADV_FORCE_FAMILY", name}}), selection, true);
    } catch (const EnvironmentError&) {
      // RADV ends the process for a name that it does not know. Its own errors arrive as Error.
    }
  }
  throw InputError(
      "RADV could not compile for '{}'; --target takes an AMD chip that it knows, such "
      "as gfx900, gfx1030 or gfx1100",
      target);
}

// The figures and the instruction mix of one pass, with a column for each side that has code.
std::string table_of(std::span<const Disassembly> pass, const Style& style) {
  std::vector<Table::Column> columns{{""}};
  std::vector<InstructionMix> mixes;
  for (const Disassembly& side : pass) {
    columns.push_back({side.side, Table::Align::right});
    mixes.emplace_back(side.text);
  }
  std::vector<Table::Row> rows;
  for (std::size_t column = 1; column < columns.size(); ++column) {
    std::vector<Figure> figures = pass[column - 1].figures;
    if (!pass[column - 1].text.empty())
      std::ranges::move(mixes[column - 1].rows(mixes), std::back_inserter(figures));
    for (const Figure& figure : figures) {
      auto row = std::ranges::find(rows, figure.name, [](auto& old) { return old.cells[0].text; });
      if (row == rows.end()) row = rows.insert(row, {std::vector<Table::Cell>(columns.size())});
      row->cells[0] = {figure.name};
      row->cells[column] = {std::to_string(figure.value)};
    }
  }
  if (rows.empty()) return "";
  Table table(columns);
  for (Table::Row& row : rows) table.add(std::move(row));
  return table.render(style);
}

std::string describe_pass(std::span<const Disassembly> pass, bool with_code, const Style& style) {
  const Disassembly& first = pass.front();
  std::string text = style.paragraph(
      Tone::heading,
      std::string(trimmed(first.what)) + (first.kernel.empty() ? "" : ": " + first.kernel), 0);
  for (const Disassembly& side : pass) {
    if (with_code && !side.text.empty()) text += stacked({side.side, side.text}, style) + '\n';
  }
  text += table_of(pass, style);
  for (const Disassembly& side : pass) {
    if (side.problem.empty()) continue;
    text += style.paragraph(Tone::warning,
                            (side.side.empty() ? "" : side.side + ": ") + side.problem, 0);
  }
  return text + '\n';
}

}  // namespace

ExitCode disassemble(DisassembleOptions options) {
  options.selection.timed = true;  // and so without the edge cases
  const Selection refused_early(options.selection);
  const std::vector<Disassembly> all =
      options.target ? for_amd_chip(*options.target, options.selection)
                     : lanewise::disassemble(Worker(options.device), options.selection, false);
  for (auto first = all.begin(); first != all.end();) {
    const auto end =
        std::find_if(first, all.end(), [&](const auto& next) { return next.pass != first->pass; });
    write_standard_output(describe_pass({first, end}, !options.mix_only, Style::of(stdout)));
    first = end;
  }
  const bool any_code =
      std::ranges::any_of(all, [](const auto& side) { return !side.text.empty(); });
  return any_code ? ExitCode::passed : ExitCode::environment;
}

}  // namespace lanewise::cli
