#include "report/text/side_by_side.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <set>
#include <utility>

#include "common/text.hpp"

namespace lanewise {
namespace {

using SourceLines = std::vector<std::string>;
using Rows = std::vector<std::pair<std::string, std::string>>;

constexpr std::size_t kNarrowestColumn = 56;
constexpr std::string_view kRule = " | ";

SourceLines lines_of(const Source& source) { return split(trimmed(source.text), '\n'); }

// The indent and the "// " of a line that is all comment.
std::string comment_lead(const std::string& line) {
  return trimmed(line).starts_with("// ") ? line.substr(0, line.find("// ") + 3) : "";
}

// Names and numbers, or for a line with none, the line itself.
std::set<std::string> words_of(const std::string& line) {
  std::set<std::string> words;
  std::string word;
  for (const char letter : line + ' ') {
    if (std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_') {
      word += letter;
    } else if (!word.empty()) {
      words.insert(std::exchange(word, {}));
    }
  }
  return words.empty() ? std::set{line} : words;
}

// The share of their words that two lines have in common. A blank line is a weak anchor.
double likeness(const std::set<std::string>& a, const std::set<std::string>& b) {
  const auto common = std::ranges::count_if(a, [&](const auto& word) { return b.contains(word); });
  const double share = 2 * static_cast<double>(common) / static_cast<double>(a.size() + b.size());
  return a.contains("") ? share / 4 : share;
}

// The alignment with the most likeness in all, as in a longest common subsequence.
Rows aligned(const SourceLines& left, const SourceLines& right) {
  constexpr double kForSharingARow = 0.01;
  std::vector<std::set<std::string>> right_words;
  std::ranges::transform(right, std::back_inserter(right_words), words_of);
  std::vector best(left.size() + 1, std::vector<double>(right.size() + 1));
  for (std::size_t l = left.size(); l-- > 0;) {
    const auto words = words_of(left[l]);
    for (std::size_t r = right.size(); r-- > 0;) {
      best[l][r] =
          std::max({best[l + 1][r], best[l][r + 1],
                    best[l + 1][r + 1] + likeness(words, right_words[r]) + kForSharingARow});
    }
  }
  Rows rows;
  for (std::size_t l = 0, r = 0; l < left.size() || r < right.size();) {
    if (r < right.size() && best[l][r] == best[l][r + 1]) {
      rows.emplace_back("", right[r++]);
    } else if (l < left.size() && best[l][r] == best[l + 1][r]) {
      rows.emplace_back(left[l++], "");
    } else {
      rows.emplace_back(left[l++], right[r++]);
    }
  }
  return rows;
}

// Takes what fits off the front of `line`, and indents the rest as its continuation.
std::string take_piece(std::string& line, std::size_t width) {
  if (line.size() <= width) return std::exchange(line, {});
  const std::size_t space = line.rfind(' ', width);
  const std::size_t end = space != std::string::npos && space > width / 2 ? space : width;
  std::string piece = line.substr(0, end);
  const std::string lead = comment_lead(line);
  line = (lead.empty() || lead.size() > width / 4 ? "      " : lead) +
         std::string(trimmed(std::string_view(line).substr(end)));
  return piece;
}

Tone tone_of(std::string_view line) {
  return trimmed(line).starts_with("//") ? Tone::dim : Tone::plain;
}

std::size_t columns_of(const Style& style) {
  const auto stated = parse_integer(environment("COLUMNS").value_or("80")).value_or(0);
  return style.columns > 0 ? style.columns : std::clamp<std::int64_t>(stated, 0, 1000);
}

}  // namespace

std::vector<std::string> lines_to_wrap(const Source& source) {
  SourceLines lines;
  for (const std::string& line : lines_of(source)) {
    const std::string lead = comment_lead(line);
    if (lead.empty() || lines.empty() || comment_lead(lines.back()) != lead) {
      lines.push_back(line);
    } else {
      lines.back() += line.substr(lead.size() - 1);
    }
  }
  return lines;
}

bool fits_side_by_side(const Style& style) {
  return columns_of(style) >= 2 * kNarrowestColumn + kRule.size();
}

std::string stacked(const Source& source, const Style& style) {
  std::string text = style.paint(Tone::heading, source.name) + '\n';
  for (const std::string& line : lines_of(source))
    text += (line.empty() ? "" : "  " + style.paint(tone_of(line), line)) + '\n';
  return text;
}

std::string side_by_side(const Source& left, const Source& right, const Style& style) {
  if (!fits_side_by_side(style)) return stacked(left, style) + '\n' + stacked(right, style);
  const std::size_t columns = columns_of(style);

  const SourceLines left_lines = lines_to_wrap(left);
  std::size_t left_width = std::max(kNarrowestColumn, left.name.size());
  for (const std::string& line : left_lines) left_width = std::max(left_width, line.size());
  left_width = std::min(left_width, (columns - kRule.size()) / 2);

  std::string text;
  const auto add = [&](std::string a, Tone a_tone, std::string b, Tone b_tone) {
    do {
      std::string row =
          style.paint(a_tone, fmt::format("{:{}}", take_piece(a, left_width), left_width));
      const std::string rest = take_piece(b, columns - left_width - kRule.size());
      row += style.paint(Tone::dim, rest.empty() ? kRule.substr(0, 2) : kRule);
      text += row + style.paint(b_tone, rest) + '\n';
    } while (!a.empty() || !b.empty());
  };
  add(left.name, Tone::heading, right.name, Tone::heading);
  for (const auto& [a, b] : aligned(left_lines, lines_to_wrap(right)))
    add(a, tone_of(a), b, tone_of(b));
  return text;
}

}  // namespace lanewise
