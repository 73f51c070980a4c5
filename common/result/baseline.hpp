#pragma once

// --baseline: the findings of an earlier run, which are known and do not fail this one.

#include <map>
#include <string>

#include "common/result/result.hpp"

namespace lanewise {

// A finding is matched by its kind and the text of its source lines, so that moving a line does not
// matter. One with no source is matched by its kind, its pair's name, its side and its buffer.
class KnownFindings {
 public:
  explicit KnownFindings(const Report& earlier);

  // Sets `is_known`. A faulty line that has since been copied is known once.
  void mark(Result& result) const;

 private:
  using Counts = std::map<std::string, std::size_t>;

  Counts most_;  // that any one verdict had
};

}  // namespace lanewise
