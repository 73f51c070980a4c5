// A document as GitHub's Markdown, for a pull request: its words and tables, without its charts.

#include "common/text.hpp"
#include "report/page/formats.hpp"
#include "report/page/sections.hpp"
#include "report/text/escape.hpp"

namespace lanewise::page {
namespace {
namespace commonmark {

constexpr std::size_t kMostOpenRows = 25;

std::string text_of(const Cell& cell) {
  std::string text = markdown_escaped(trimmed(cell.text));
  if (cell.tone == Tone::bad && !text.empty()) text = "**" + text + "**";
  return cell.detail.empty() ? text : fmt::format("{} ({})", text, markdown_escaped(cell.detail));
}

std::string table_row(std::span<const std::string> cells) {
  return "| " + join(cells, " | ") + " |\n";
}

// The summary is HTML, in which Markdown's escapes would show. A blank line would end it.
std::string folded(const std::string& summary, const std::string& inside) {
  return fmt::format("<details><summary>{}</summary>\n\n{}</details>\n\n",
                     xml_escaped(join(split(summary, '\n'), " ")), inside);
}

std::string render(const Blocks& blocks);

std::string render(const Heading& heading) {
  return "### " + markdown_escaped(heading.text) + "\n\n";
}

std::string render(const Paragraph& paragraph) {
  const bool is_strong = paragraph.tone == Tone::heading || paragraph.tone == Tone::bad;
  return text_of({paragraph.text, "", is_strong ? Tone::bad : Tone::plain}) + "\n\n";
}

std::string render(const Bullets& bullets) {
  std::string text;
  for (const std::string& item : bullets.items) text += "- " + markdown_escaped(item) + '\n';
  return text + '\n';
}

std::string render(const Prose& prose) {
  std::vector<std::string> parts = split(prose.text, '`');
  for (std::size_t i = 0; i < parts.size(); i += 2) parts[i] = xml_escaped(parts[i]);
  return (prose.lead.empty() ? "" : "**" + prose.lead + "** ") + join(parts, "`") + "\n\n";
}

std::string render(Grid grid) {
  grid.drop_columns([](const Cell& cell) { return cell.text.empty(); });
  std::vector<std::string> headings;
  std::vector<std::string> rules;
  std::string group;
  for (std::size_t c = 0; c < grid.columns.size(); ++c) {
    const Grid::Column& column = grid.columns[c];
    const bool starts_group = std::exchange(group, column.group) != column.group;
    headings.push_back(markdown_escaped((starts_group ? group + ": " : "") + column.heading));
    const bool is_numeric =
        std::ranges::any_of(grid.rows, [&](const Cells& row) { return row[c].number.has_value(); });
    rules.emplace_back(is_numeric ? "--:" : "---");
  }
  std::string text = table_row(headings) + table_row(rules);
  for (const Cells& row : grid.rows) {
    std::vector<std::string> cells(row.size());
    std::ranges::transform(row, cells.begin(), text_of);
    text += table_row(cells);
  }
  text += '\n';
  return grid.rows.size() > kMostOpenRows ? folded(plural(grid.rows.size(), "row"), text) : text;
}

std::string render(const LanePicture& picture) {
  std::string text;
  for (const auto& [label, wrong] : picture.warps) {
    std::string lanes;
    for (const bool is_wrong : wrong) lanes += is_wrong ? 'X' : '.';
    text +=
        fmt::format("- {}{}\n", lanes.empty() ? "" : "`" + lanes + "` ", markdown_escaped(label));
  }
  return text + '\n';
}

std::string render(const Shares& shares) {
  std::vector<std::string> parts;
  parts.reserve(shares.parts.size());
  for (const Amount& part : shares.parts)
    parts.push_back(fmt::format("{:.0f} {}", part.value, part.label));
  return markdown_escaped(fmt::format("{}: {}.", shares.title, join(parts))) + "\n\n";
}

std::string render(const Curves& /*left out*/) { return ""; }
std::string render(const TimeBars& /*left out*/) { return ""; }
std::string render(const Drawing& /*left out*/) { return ""; }
std::string render(const Sources& /*left out*/) { return ""; }
std::string render(const MarkedSource& /*left out*/) { return ""; }

std::string render(const Group& group) {
  const Cell& title = group.title;
  switch (group.kind) {
    case Group::Kind::panel:
      return "### " + text_of({title.text, title.detail}) + "\n\n" + render(group.blocks);
    case Group::Kind::fold:
      return folded(title.text + (title.detail.empty() ? "" : ": " + title.detail),
                    render(group.blocks));
    case Group::Kind::gallery: return render(group.blocks);
  }
  return {};
}

std::string render(const Blocks& blocks) {
  std::string text;
  for (const Block& block : blocks)
    text += std::visit([](const auto& held) { return render(held); }, block);
  return text;
}

}  // namespace commonmark
}  // namespace

std::string markdown(std::span<const ResultsFile> files) {
  const Document document = document_of(files);
  std::string text = fmt::format("# lanewise: {}\n\n", document.title);
  for (const Section& section : document.sections) {
    if (!section.is_visual)
      text += fmt::format("## {}\n\n{}", section.title, commonmark::render(section.blocks));
  }
  text.pop_back();
  return text;
}

}  // namespace lanewise::page
