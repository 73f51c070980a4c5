#include "report/page/charts.hpp"

#include <fmt/core.h>

#include <cmath>
#include <set>

#include "common/text.hpp"
#include "report/text/escape.hpp"
#include "report/text/summary.hpp"

namespace lanewise::page {
namespace {

// Maps a range of values onto a range of pixels; by their logarithms, if they are all positive.
struct Scale {
  double least = 0;
  double most = 0;
  double from = 0;
  double to = 0;

  double operator()(double value) const {
    const double share = least > 0 ? std::log(value / least) / std::log(most / least)
                                   : (value - least) / (most - least);
    return std::lerp(from, to, share);
  }
};

// The plot of a curve, within a view box of 360 by 220.
constexpr double kLeft = 56;
constexpr double kRight = 338;
constexpr double kTop = 10;
constexpr double kBottom = 182;

// Round times that enclose the range: 1, 2 and 5 in a narrow one, and decades in a wide one.
std::vector<double> time_ticks(double least, double most) {
  const std::vector<double> steps =
      most / least > 60 ? std::vector{1.0} : std::vector{1.0, 2.0, 5.0};
  std::vector<double> ticks;
  for (int decade = static_cast<int>(std::floor(std::log10(least))) - 1;; ++decade) {
    for (const double step : steps) {
      const double tick = step * std::pow(10, decade);
      if (tick <= least) ticks.clear();
      ticks.push_back(tick);
      if (tick >= most && ticks.size() > 1) return ticks;
    }
  }
}

std::string time_label(double microseconds) {
  if (microseconds >= 1e6) return fmt::format("{:g} s", microseconds / 1e6);
  return microseconds >= 1e3 ? fmt::format("{:g} ms", microseconds / 1e3)
                             : fmt::format("{:g} µs", microseconds);
}

// As `--set` takes it.
std::string param_label(double value) {
  int exponent = 0;
  if (value > 1024 && std::frexp(value, &exponent) == 0.5) return fmt::format("2^{}", exponent - 1);
  return fmt::format("{:.12g}", value);
}

std::string draw_axes(const std::set<double>& xs, std::span<const double> ticks, const Scale& x,
                      const Scale& y) {
  constexpr double kLetterWidth = 7;
  std::string svg;
  for (const double tick : ticks) {
    svg += fmt::format(
        R"(<path class="rule" d="M{0} {2:.1f}H{1}"/><text x="{3}" y="{2:.1f}" dy="4" text-anchor="end">{4}</text>)",
        kLeft, kRight, y(tick), kLeft - 8, time_label(tick));
  }
  double free_from = 0;
  for (const double value : xs) {
    const std::string label = param_label(value);
    const double half_width = kLetterWidth * static_cast<double>(label.size() + 1) / 2;
    if (x(value) - half_width < free_from) continue;
    free_from = x(value) + half_width;
    svg += fmt::format(
        R"(<path class="rule" d="M{0:.1f} {1}v5"/><text x="{0:.1f}" y="{2}" text-anchor="middle">{3}</text>)",
        x(value), kBottom, kBottom + 17, label);
  }
  return svg;
}

std::string draw_series(const Curves::Series& series, const std::string& param, const Scale& x,
                        const Scale& y) {
  std::string line;
  std::string dots;
  for (const auto& [value, microseconds] : series.points) {
    line += fmt::format("{:.1f},{:.1f} ", x(value), y(microseconds));
    dots += fmt::format(
        R"(<circle cx="{:.1f}" cy="{:.1f}" r="3"><title>{}, {}={}: {}</title></circle>)", x(value),
        y(microseconds), xml_escaped(series.label), xml_escaped(param), param_label(value),
        format_time(microseconds, "µs"));
  }
  return fmt::format(R"(<g class="{}"><polyline points="{}"/>{}</g>)", css_class(series.party),
                     line, dots);
}

}  // namespace

std::string_view css_class(Party party) {
  switch (party) {
    case Party::cuda: return "cuda";
    case Party::vulkan: return "vulkan";
    case Party::neutral: return "neutral";
  }
  return {};
}

RatioAxis::RatioAxis(const Grid& grid) {
  for (const Cells& row : grid.rows) {
    for (const Cell& cell : row) {
      const auto* ratio = std::get_if<Interval>(&cell.figure);
      if (ratio == nullptr) continue;
      octaves_ = std::max(
          {octaves_, std::ceil(std::log2(ratio->high)), std::ceil(-std::log2(ratio->low))});
    }
  }
}

double RatioAxis::percent(double ratio) const { return 50 + 44 * std::log2(ratio) / octaves_; }

std::string RatioAxis::scale() const {
  std::string svg =
      R"(<svg class="scale" role="img" aria-label="Vulkan's time over CUDA's, on a log axis">)"
      R"(<text class="vulkan" x="47%" y="11" text-anchor="end">← Vulkan<tspan> faster</tspan></text>)"
      R"(<text class="cuda" x="53%" y="11">CUDA<tspan> faster</tspan> →</text>)";
  for (const double share : {-1.0, -0.5, 0.0, 0.5, 1.0}) {
    const double ratio = std::exp2(share * octaves_);
    svg += fmt::format(R"(<text x="{:.2f}%" y="28" text-anchor="middle">{:.{}g}</text>)",
                       percent(ratio), ratio, ratio < 10 ? 2 : 4);
  }
  return svg + "</svg>";
}

std::string RatioAxis::mark(const Interval& ratio) const {
  const Party leader = ratio.holds(1)    ? Party::neutral
                       : ratio.value > 1 ? Party::cuda
                                         : Party::vulkan;
  return fmt::format(
      R"(<svg class="mark {0}" aria-hidden="true"><line class="lead" x1="50%" x2="{1:.2f}%" y1="8" y2="8"/>)"
      R"(<line x1="{2:.2f}%" x2="{3:.2f}%" y1="8" y2="8"/><circle cx="{1:.2f}%" cy="8" r="4"/></svg>)",
      css_class(leader), percent(ratio.value), percent(ratio.low), percent(ratio.high));
}

std::string draw(const Bandwidths& bars) {
  constexpr std::size_t kPitch = 13;
  constexpr double kStart = 20;  // In percent of the width, as are the next two.
  constexpr double kLimit = 88;
  constexpr double kEnd = 100;
  std::string svg;
  std::vector<std::string> spoken;
  for (const auto& [party, label, value] : bars.gb_per_s) {
    const std::size_t top = spoken.size() * kPitch;
    spoken.push_back(fmt::format("{} {} GB/s", xml_escaped(label), format_bandwidth(value)));
    svg += fmt::format(
        R"(<text y="{}">{}</text><rect class="{}" x="{}%" y="{}" width="{:.2f}%" height="9" rx="2"><title>{}</title></rect>)",
        top + 10, xml_escaped(label), css_class(party), kStart, top + 2,
        std::min((kLimit - kStart) * value / bars.limit, kEnd - kStart), spoken.back());
  }
  return fmt::format(
      R"(<svg class="bars" height="{0}" role="img" aria-label="{1}; the limit is {2} GB/s">{3})"
      R"(<line class="limit" x1="{4}%" x2="{4}%" y2="100%"/></svg>)",
      spoken.size() * kPitch, join(spoken), format_bandwidth(bars.limit), svg, kLimit);
}

std::string draw(const Curves& curves) {
  std::set<double> xs;
  std::set<double> times;
  for (const Curves::Series& series : curves.series) {
    for (const auto& [value, microseconds] : series.points) {
      xs.insert(value);
      times.insert(microseconds);
    }
  }
  const std::vector<double> ticks = time_ticks(*times.begin(), *times.rbegin());
  const Scale x{*xs.begin(), *xs.rbegin(), kLeft + 8, kRight - 8};
  const Scale y{ticks.front(), ticks.back(), kBottom, kTop};
  std::string svg = draw_axes(xs, ticks, x, y);
  for (const Curves::Series& series : curves.series) svg += draw_series(series, curves.param, x, y);
  return fmt::format(
      R"(<svg class="curves" viewBox="0 0 360 220" role="img" aria-label="The time of {0} against {1}">)"
      R"({2}<text x="{3}" y="216" text-anchor="middle">{1}{4}</text></svg>)",
      xml_escaped(curves.title), xml_escaped(curves.param), svg, (kLeft + kRight) / 2,
      x.least > 0 ? " (log scale)" : "");
}

std::string draw(const LanePicture::Warp& warp) {
  constexpr std::size_t kPitch = 16;
  std::string svg;
  std::vector<std::string> wrong;
  for (std::size_t lane = 0; lane < warp.wrong.size(); ++lane) {
    const std::size_t left = lane * kPitch;
    svg += fmt::format(
        R"(<rect class="{}" x="{}" width="14" height="14" rx="3"><title>lane {}</title></rect>)",
        warp.wrong[lane] ? "wrong" : "right", left, lane);
    if (!warp.wrong[lane]) continue;
    svg += fmt::format(R"(<path d="M{} 4l6 6m0-6l-6 6"/>)", left + 4);
    wrong.push_back(std::to_string(lane));
  }
  return fmt::format(
      R"(<svg width="{0}" viewBox="0 0 {0} 14" role="img" aria-label="Wrong lanes: {1}">{2}</svg>)",
      warp.wrong.size() * kPitch, join(wrong), svg);
}

}  // namespace lanewise::page
