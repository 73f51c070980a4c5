#pragma once

#include <cstddef>
#include <cstdio>
#include <string>
#include <string_view>
#include <vector>

namespace lanewise {

// A command is never wrapped, so that it can be pasted.
enum class Tone { plain, heading, dim, good, warning, bad, command };

// How text may be dressed. The default is plain, and never wrapped.
struct Style {
  bool colour = false;
  std::size_t columns = 0;

  // Colour on a terminal, unless NO_COLOR is set or TERM is dumb.
  static Style of(std::FILE* stream);

  // Control characters in `text` become '?', so that a user's text cannot drive the terminal.
  [[nodiscard]] std::string paint(Tone tone, std::string_view text) const;

  // Indented lines, broken at spaces to fit.
  [[nodiscard]] std::string paragraph(Tone tone, std::string_view text, std::size_t indent) const;
};

// Columns as wide as their contents. One that is empty below its heading is left out.
class Table {
 public:
  enum class Align { left, right };

  struct Column {
    std::string heading;
    Align align = Align::left;
  };

  struct Cell {
    std::string text;
    Tone tone = Tone::plain;
  };

  struct Row {
    std::vector<Cell> cells;
    std::vector<Cell> remarks;  // lines of their own, under the row
  };

  explicit Table(std::vector<Column> columns) : columns_(std::move(columns)) {}

  void add(Row row) { rows_.push_back(std::move(row)); }
  [[nodiscard]] std::string render(const Style& style) const;

 private:
  std::vector<Column> columns_;
  std::vector<Row> rows_;
};

// One line on standard error that rewrites itself, and only if that is a terminal.
class ProgressLine {
 public:
  ProgressLine();
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ~ProgressLine() { show(""); }

  void show(std::string_view text) const;

 private:
  std::size_t columns_;
};

}  // namespace lanewise
