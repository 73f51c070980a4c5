#include "common/backend/pass_names.hpp"

#include <fmt/core.h>

#include "common/io/watch.hpp"

namespace lanewise {

const std::string& PassNames::add(const Launch& launch) {
  const std::size_t number = launch.pass != 0 ? launch.pass : names_.size() + 1;
  return names_.emplace_back(fmt::format("pass {} ({})", number, launch.code.entry));
}

void PassNames::run(std::size_t launches,
                    const std::function<void(std::size_t, std::size_t)>& execute) {
  if (names_.empty()) return execute(0, launches);
  if (has_run_ && names_.front() != names_.back()) {
    const Activity activity(fmt::format("a later run of {} to {}", names_.front(), names_.back()));
    return execute(0, launches);
  }
  has_run_ = true;
  for (std::size_t begin = 0, end = 0; begin < launches; begin = end) {
    while (end < launches && names_[end] == names_[begin]) ++end;
    const Activity activity(names_[begin]);
    execute(begin, end);
  }
}

}  // namespace lanewise
