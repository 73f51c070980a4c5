// A document as one HTML file that needs nothing else.

#include <nlohmann/json.hpp>

#include "common/result/json.hpp"
#include "common/text.hpp"
#include "report/page/charts.hpp"
#include "report/page/formats.hpp"
#include "report/page/sections.hpp"
#include "report/text/escape.hpp"
#include "report/text/side_by_side.hpp"
#include "report/text/summary.hpp"

namespace lanewise::page {
namespace {

constexpr std::size_t kLeastRowsToSort = 8;

std::string_view css_class(Tone tone) {
  switch (tone) {
    case Tone::plain: return "";
    case Tone::heading: return "headline";
    case Tone::dim: return "dim";
    case Tone::good: return "good";
    case Tone::warning: return "warning";
    case Tone::bad: return "bad";
    case Tone::command: return "command";
  }
  return {};
}

// `inside` is markup already.
std::string element(std::string_view tag, std::string_view css, std::string_view inside) {
  const std::string attribute = css.empty() ? "" : fmt::format(R"( class="{}")", css);
  return fmt::format("<{0}{1}>{2}</{0}>", tag, attribute, inside);
}

std::string text_of(const Cell& cell) {
  std::string html = xml_escaped(cell.text);
  if (cell.tone != Tone::plain) html = element("span", css_class(cell.tone), html);
  if (cell.detail.empty()) return html;
  return fmt::format(R"({0} <small title="{1}">{1}</small>)", html, xml_escaped(cell.detail));
}

std::string key_entry(Party party, std::string_view html) {
  return element("li", "", element("i", page::css_class(party), "") + std::string(html));
}

// What a column holds is its class: "plot", "figure", "number", or none for text.
std::string_view content_of(const Grid& grid, std::size_t column) {
  for (const Cells& row : grid.rows) {
    if (std::holds_alternative<Interval>(row[column].figure)) return "plot";
    if (std::holds_alternative<Bandwidths>(row[column].figure)) return "figure";
    if (row[column].number) return "number";
  }
  return "";
}

std::string device_row(const Grid& grid) {
  if (grid.columns.back().group.empty()) return "";
  std::string html;
  for (auto first = grid.columns.begin(); first != grid.columns.end();) {
    const auto last = std::find_if(first, grid.columns.end(), [&](const Grid::Column& column) {
      return column.group != first->group;
    });
    html += fmt::format(R"(<{0} colspan="{1}">{2}</{0}>)", first->group.empty() ? "td" : "th",
                        last - first, xml_escaped(first->group));
    first = last;
  }
  return element("tr", "devices", html);
}

// A phone has no room for columns, so each cell carries what stands above it.
std::string labels_of(const Grid& grid, std::size_t column) {
  const std::string& group = grid.columns[column].group;
  const bool starts_group = group != grid.columns[column - 1].group;
  return fmt::format(R"( data-heading="{}"{})", xml_escaped(grid.columns[column].heading),
                     starts_group ? fmt::format(R"( data-group="{}")", xml_escaped(group)) : "");
}

std::string cell_html(const Cell& cell, std::string_view content, std::string attributes,
                      const RatioAxis& axis) {
  if (!content.empty()) attributes = fmt::format(R"( class="{}"{})", content, attributes);
  const auto with = [&](const std::string& inside) {
    return fmt::format("<td{}>{}</td>", attributes, inside);
  };
  if (const auto* ratio = std::get_if<Interval>(&cell.figure)) return with(axis.mark(*ratio));
  if (const auto* bars = std::get_if<Bandwidths>(&cell.figure)) return with(draw(*bars));
  if (cell.number) attributes += fmt::format(R"( data-number="{}")", *cell.number);
  return with(text_of(cell));
}

// Comments are dimmed, so that the code stands out. Each line is an element, so that a long one
// can wrap with an indent.
std::string listing(const Source& source) {
  std::string html;
  for (const std::string& line : lines_to_wrap(source)) {
    const std::size_t comment = std::min(line.find("//"), line.size());
    std::string inside = xml_escaped(line.substr(0, comment));
    if (comment < line.size()) inside += element("span", "dim", xml_escaped(line.substr(comment)));
    html += element("span", "", inside + '\n');
  }
  return fmt::format(R"(<figure><figcaption>{}</figcaption><pre>{}</pre></figure>)",
                     xml_escaped(source.name), html);
}

std::string render(const Blocks& blocks);

std::string render(const Heading& heading) { return element("h3", "", xml_escaped(heading.text)); }

std::string render(const Paragraph& paragraph) {
  return element("p", css_class(paragraph.tone), xml_escaped(paragraph.text));
}

std::string render(const Bullets& bullets) {
  std::string html;
  for (const std::string& item : bullets.items) html += element("li", "", xml_escaped(item));
  return element("ul", "bullets", html);
}

std::string render(const Prose& prose) {
  std::string html = prose.lead.empty() ? "" : element("b", "", xml_escaped(prose.lead)) + ' ';
  bool is_code = false;
  for (const std::string& part : split(prose.text, '`')) {
    html += is_code ? element("code", "", xml_escaped(part)) : xml_escaped(part);
    is_code = !is_code;
  }
  return element("p", "prose", html);
}

std::string render(const Grid& grid) {
  const RatioAxis axis(grid);
  std::vector<std::string_view> contents;
  std::string headings;
  for (const Grid::Column& column : grid.columns) {
    const std::string_view content = contents.emplace_back(content_of(grid, contents.size()));
    headings +=
        element("th", content, content == "plot" ? axis.scale() : xml_escaped(column.heading));
  }
  std::string body;
  for (const Cells& row : grid.rows) {
    body += R"(<tr><th scope="row">)" + text_of(row[0]) + "</th>";
    for (std::size_t c = 1; c < row.size(); ++c)
      body += cell_html(row[c], contents[c], labels_of(grid, c), axis);
    body += "</tr>\n";
  }
  const bool is_long = grid.rows.size() >= kLeastRowsToSort;
  return fmt::format(
      R"(<div class="grid{}{}"{}><table><thead>{}<tr>{}</tr></thead><tbody>{}</tbody></table></div>)",
      is_long || grid.has_filter ? " sortable" : "", grid.has_filter ? " filterable" : "",
      grid.columns.size() > 2 ? R"( tabindex="0")" : "", device_row(grid), headings, body);
}

std::string render(const LanePicture& picture) {
  std::string html;
  for (const LanePicture::Warp& warp : picture.warps)
    html += element("span", "", xml_escaped(warp.label)) + draw(warp);
  return element("figure", "lanes",
                 html + "<figcaption>Lane 0 is first; a cross marks a wrong result.</figcaption>");
}

std::string render(const Curves& curves) {
  std::string key;
  for (const Curves::Series& series : curves.series)
    key += key_entry(series.party, xml_escaped(series.label));
  return element("figure", "panel",
                 element("figcaption", "", text_of({curves.title, curves.detail})) + draw(curves) +
                     element("ul", "key", key));
}

std::string render(const Shares& shares) {
  std::string bar;
  std::string key;
  for (const auto& [party, label, value] : shares.parts) {
    if (value > 0)
      bar += fmt::format(R"(<i class="{}" style="flex:{}"></i>)", page::css_class(party), value);
    key += key_entry(party, fmt::format("<b>{:.0f}</b> {}", value, xml_escaped(label)));
  }
  return element("figure", "shares",
                 element("figcaption", "", xml_escaped(shares.title)) + element("div", "", bar) +
                     element("ul", "key", key));
}

std::string render(const TimeBars& bars) {
  double longest = 0;
  for (const TimeBars::Row& row : bars.rows) {
    for (const Amount& time : row.microseconds) longest = std::max(longest, time.value);
  }
  std::string html;
  for (const TimeBars::Row& row : bars.rows) {
    html +=
        element("dt", "", xml_escaped(row.label) + ' ' + element("b", "", xml_escaped(row.remark)));
    for (const auto& [party, label, value] : row.microseconds) {
      html += fmt::format(R"(<dd><i class="{}" style="width:{:.2f}%"></i>{} {}</dd>)",
                          page::css_class(party), 62 * value / longest, xml_escaped(label),
                          format_time(value, "µs"));
    }
  }
  return element(
      "figure", "panel",
      element("figcaption", "", text_of({bars.title, bars.detail})) + element("dl", "times", html));
}

std::string render(const Drawing& drawing) {
  return fmt::format(
      R"(<figure class="drawing"><figcaption>{}</figcaption><pre tabindex="0">{}</pre></figure>)",
      xml_escaped(drawing.caption), xml_escaped(join(drawing.lines, "\n")));
}

std::string render(const Sources& sources) {
  return render(Heading{sources.title}) +
         element("div", "sources", listing(sources.kernel) + listing(sources.shader));
}

// A sign in the margin says what the colour does.
std::string render(const MarkedSource& marked) {
  constexpr std::array<std::pair<const char*, const char*>, 3> kMarks{
      {{"never", "✗"}, {"partly", "~"}, {"ran", "✓"}}};
  std::string html;
  u32 number = 0;
  std::string_view text = marked.source.text;
  if (text.ends_with('\n')) text.remove_suffix(1);
  for (const std::string& line : split(text, '\n')) {
    const auto state = marked.lines.find(++number);
    const auto [css, sign] = state == marked.lines.end()
                                 ? std::pair("", " ")
                                 : kMarks.at(static_cast<std::size_t>(state->second));
    html +=
        element("span", css,
                element("i", "", fmt::format("{:4} {} ", number, sign)) + xml_escaped(line) + '\n');
  }
  return fmt::format(
      R"(<div class="sources marked"><figure><figcaption>{} <small>✓ ran, ~ ran in part, ✗ never ran</small></figcaption><pre>{}</pre></figure></div>)",
      xml_escaped(marked.source.name), html);
}

std::string render(const Group& group) {
  const std::string inside = render(group.blocks);
  switch (group.kind) {
    case Group::Kind::panel:
      return element("article", "panel", element("h3", "", text_of(group.title)) + inside);
    case Group::Kind::fold:
      return element("details", "", element("summary", "", text_of(group.title)) + inside);
    case Group::Kind::gallery: return element("div", "gallery", inside);
  }
  return {};
}

std::string render(const Blocks& blocks) {
  std::string html;
  for (const Block& block : blocks)
    html += std::visit([](const auto& held) { return render(held); }, block) + '\n';
  return html;
}

// The policy makes sure that the page fetches nothing.
constexpr std::string_view kPage = R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'unsafe-inline'">
<link rel="icon" href="data:,">
<title>lanewise: {title}</title>
<style>
{style}</style>
</head>
<body>
<header><h1><b>lanewise</b> {title}</h1><nav aria-label="Sections">{links}</nav></header>
<main>
{sections}</main>
<script type="module">
{script}</script>
</body>
</html>
)";

}  // namespace

std::string html(std::span<const ResultsFile> files) {
  const Document document = document_of(files);
  std::string links;
  std::string sections;
  for (const Section& section : document.sections) {
    links += fmt::format(R"(<a href="#{}">{}</a>)", section.id, section.title);
    sections += fmt::format("<section id=\"{}\"><h2>{}</h2>\n{}</section>\n", section.id,
                            section.title, render(section.blocks));
  }
  return fmt::format(kPage, fmt::arg("title", document.title), fmt::arg("links", links),
                     fmt::arg("sections", sections),
                     fmt::arg("style", embedded_text("report/page/page.css")),
                     fmt::arg("script", embedded_text("report/page/page.js")));
}

std::string trace_html(const Result& result, const std::string& warp) {
  // In a script, only a `<` could end the data early.
  std::string data;
  for (const char letter : encode(result).dump(-1, ' ', false, Json::error_handler_t::replace))
    data += letter == '<' ? "\\u003c" : std::string(1, letter);
  const std::string sections = fmt::format(
      "<noscript><p>This page needs JavaScript.</p></noscript>\n"
      "<script id=\"result\" type=\"application/json\" data-warp=\"{}\">{}</script>\n",
      xml_escaped(warp), data);
  return fmt::format(kPage, fmt::arg("title", xml_escaped("A simulated trace of " + result.what())),
                     fmt::arg("links", ""), fmt::arg("sections", sections),
                     fmt::arg("style", fmt::format("{}\n{}", embedded_text("report/page/page.css"),
                                                   embedded_text("report/page/trace.css"))),
                     fmt::arg("script", embedded_text("report/page/trace.js")));
}

}  // namespace lanewise::page
