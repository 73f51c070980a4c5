#pragma once

// The report's figures, as SVG that page.css colours.

#include <string>

#include "report/page/document.hpp"

namespace lanewise::page {

// A log axis with 1 in the middle, which all the ratios of a table share.
class RatioAxis {
 public:
  explicit RatioAxis(const Grid& grid);

  [[nodiscard]] std::string scale() const;
  [[nodiscard]] std::string mark(const Interval& ratio) const;

 private:
  [[nodiscard]] double percent(double ratio) const;

  double octaves_ = 1;  // on each side of 1
};

std::string draw(const Bandwidths& bars);
std::string draw(const Curves& curves);
std::string draw(const LanePicture::Warp& warp);

std::string_view css_class(Party party);

}  // namespace lanewise::page
