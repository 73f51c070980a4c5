#pragma once

// A report as plain data. Its strings are text and never markup: only html.cpp, charts.cpp and
// markdown.cpp write that, and they escape whatever they are given.

#include <algorithm>
#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "common/plan/code.hpp"
#include "common/result/coverage.hpp"
#include "common/timing/statistics.hpp"
#include "report/text/terminal.hpp"

namespace lanewise::page {

// Whom a colour stands for.
enum class Party { cuda, vulkan, neutral };

struct Amount {
  Party party = Party::neutral;
  std::string label;
  double value = 0;
};

struct Bandwidths {
  std::vector<Amount> gb_per_s;
  double limit = 0;
};

struct Cell {
  std::string text;
  std::string detail;  // smaller, under the text
  Tone tone = Tone::plain;
  std::optional<double> number;                               // what the cell sorts by
  std::variant<std::monostate, Interval, Bandwidths> figure;  // drawn in place of text
};

using Cells = std::vector<Cell>;

struct Grid {
  struct Column {
    std::string heading;
    std::string group;  // the device, which neighbouring columns share
  };

  std::vector<Column> columns;
  std::vector<Cells> rows;  // the first cell names its row
  bool has_filter = false;

  // Removes each column in which every cell is blank.
  void drop_columns(bool (*is_blank)(const Cell&)) {
    for (std::size_t c = columns.size(); c-- > 0;) {
      if (!std::ranges::all_of(rows, [&](const Cells& row) { return is_blank(row[c]); })) continue;
      const auto at = static_cast<std::ptrdiff_t>(c);
      columns.erase(columns.begin() + at);
      for (Cells& row : rows) row.erase(row.begin() + at);
    }
  }
};

struct Heading {
  std::string text;
};

struct Paragraph {
  std::string text;
  Tone tone = Tone::plain;
};

struct Bullets {
  std::vector<std::string> items;
};

// lanewise's own words, with `code` in backticks.
struct Prose {
  std::string text;
  std::string lead;  // in bold, before the text
};

// One row a warp, and one flag a lane: true where it is wrong.
struct LanePicture {
  struct Warp {
    std::string label;
    std::vector<bool> wrong;
  };

  std::vector<Warp> warps;
};

// Times against one param.
struct Curves {
  struct Point {
    double x = 0;
    double microseconds = 0;
  };

  struct Series {
    Party party = Party::neutral;
    std::string label;
    std::vector<Point> points;  // in order of x
  };

  std::string title;
  std::string detail;
  std::string param;
  std::vector<Series> series;  // none is empty
};

// Parts of a whole.
struct Shares {
  std::string title;
  std::vector<Amount> parts;
};

// The times of an exercise's cases, on one linear scale.
struct TimeBars {
  struct Row {
    std::string label;
    std::string remark;
    std::vector<Amount> microseconds;  // for each side; never empty
  };

  std::string title;
  std::string detail;
  std::vector<Row> rows;
};

// Lines for a fixed-width font.
struct Drawing {
  std::string caption;
  std::vector<std::string> lines;
};

struct Sources {
  std::string title;
  Source kernel;
  Source shader;
};

struct MarkedSource {
  Source source;
  std::map<u32, LineState> lines;  // that have code
};

struct Block;
using Blocks = std::vector<Block>;

struct Group {
  enum class Kind {
    panel,
    fold,     // closed until the reader opens it
    gallery,  // its blocks stand side by side
  };

  Kind kind = Kind::panel;
  Cell title;
  Blocks blocks;
};

struct Block : std::variant<Heading, Paragraph, Bullets, Prose, Grid, LanePicture, Curves, Shares,
                            TimeBars, Drawing, Sources, MarkedSource, Group> {
  using variant::variant;
};

struct Section {
  std::string id;
  std::string title;
  Blocks blocks;
  bool is_visual = false;  // charts or listings, which Markdown leaves out
};

struct Document {
  std::string title;
  std::vector<Section> sections;
};

}  // namespace lanewise::page
