#pragma once

#include "common/result/result.hpp"

namespace lanewise {

// Undecided is no pass: the simulator could not tell, and the teacher must look.
enum class Mark { pass, fail, undecided };

std::string_view to_string(Mark mark);

struct Grade {
  Mark mark = Mark::pass;
  std::string reason;  // the first, in one line
  std::vector<Finding> findings;
  std::string summary;  // the kind of fault, which gives no hidden case away
  std::string log;      // a compiler's
};

constexpr std::string_view kDoesNotFinish = "does not finish, and may loop forever";

// With the reason "SUMMARY: DETAIL".
Grade failed_as(std::string_view summary, const std::string& detail);
Grade failed_by(std::vector<Finding> findings);

// Of one side's run at one width, against the solution's outputs.
Grade grade_of(const Result& result);

// Of a shader's runs as other GPUs would make them, which must cover `widths`.
Grade grade_of(const Portability& verdict, std::span<const u32> widths);

// Of a run that ended without a result.
Grade grade_of(const Error& cause);

}  // namespace lanewise
