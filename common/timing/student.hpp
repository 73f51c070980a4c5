#pragma once

#include <cmath>

namespace lanewise {

// The 97.5th percentile of Student's t, by its expansion about the normal's.
inline double t_critical(double degrees) {
  return 1.959964 + 2.372272 / degrees + 2.822499 / std::pow(degrees, 2) +
         2.555850 / std::pow(degrees, 3);
}

}  // namespace lanewise
