#include "report/text/terminal.hpp"

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "common/text.hpp"
#include "report/text/escape.hpp"

namespace lanewise {
namespace {

// Zero unless the stream is a terminal that understands escape codes.
std::size_t terminal_columns(std::FILE* stream) {
  if (isatty(fileno(stream)) == 0 || environment("TERM") == "dumb") return 0;
  winsize size{};
  return ioctl(fileno(stream), TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

// Counts UTF-8 characters.
std::size_t display_width(std::string_view text) {
  return static_cast<std::size_t>(
      std::ranges::count_if(text, [](char byte) { return (byte & 0xc0) != 0x80; }));
}

}  // namespace

Style Style::of(std::FILE* stream) {
  const std::size_t columns = terminal_columns(stream);
  return {columns > 0 && !environment("NO_COLOR"), columns};
}

std::string Style::paint(Tone tone, std::string_view text) const {
  constexpr std::array kCodes{0, 1, 2, 32, 33, 31, 1};
  std::string safe = terminal_escaped(text);
  if (!colour || tone == Tone::plain || text.empty()) return safe;
  return fmt::format("\x1b[{}m{}\x1b[0m", kCodes.at(static_cast<std::size_t>(tone)), safe);
}

std::string Style::paragraph(Tone tone, std::string_view text, std::size_t indent) const {
  std::string lines;
  while (!text.empty()) {
    std::size_t end = std::min(text.find('\n'), text.size());
    if (tone != Tone::command && columns > indent && end > columns - indent) {
      const std::size_t space = text.rfind(' ', columns - indent);
      if (space != std::string_view::npos) end = space;
    }
    lines += std::string(indent, ' ') + paint(tone, text.substr(0, end)) + '\n';
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return lines;
}

std::string Table::render(const Style& style) const {
  constexpr std::size_t kGap = 2;
  constexpr std::size_t kRemarkIndent = 4;
  std::vector<std::size_t> widths(columns_.size());
  Row headings;
  for (std::size_t c = 0; c < columns_.size(); ++c) {
    for (const Row& row : rows_)
      widths[c] = std::max(widths[c], display_width(row.cells.at(c).text));
    if (widths[c] > 0) widths[c] = std::max(widths[c], columns_[c].heading.size());
    headings.cells.push_back({columns_[c].heading, Tone::heading});
  }

  std::string text;
  const auto append = [&](const Row& row) {
    std::string line;
    for (std::size_t c = 0; c < columns_.size(); ++c) {
      if (widths[c] == 0) continue;
      const Cell& cell = row.cells[c];
      const std::size_t padding = widths[c] - display_width(cell.text);
      const std::size_t before = columns_[c].align == Align::right ? padding : 0;
      line.append(before, ' ').append(style.paint(cell.tone, cell.text));
      line.append(padding - before + kGap, ' ');
    }
    line.erase(line.find_last_not_of(' ') + 1);
    if (!line.empty()) text += line + '\n';
    for (const Cell& remark : row.remarks)
      text += style.paragraph(remark.tone, remark.text, kRemarkIndent);
  };
  append(headings);
  for (const Row& row : rows_) append(row);
  return text;
}

ProgressLine::ProgressLine() : columns_(terminal_columns(stderr)) {}

void ProgressLine::show(std::string_view text) const {
  if (columns_ == 0) return;
  const std::string line = "\r\x1b[K" + Style{}.paint(Tone::plain, text.substr(0, columns_ - 1));
  std::fputs(line.c_str(), stderr);
}

}  // namespace lanewise
