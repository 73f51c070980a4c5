#pragma once

#include <string>

#include "common/result/result.hpp"
#include "report/text/findings.hpp"
#include "report/text/terminal.hpp"

namespace lanewise {

// "3.77 us", or "12.5 ms" for a long time.
std::string format_time(double microseconds, std::string_view unit = "us");
std::string format_bandwidth(double gb_per_s);

// "grid [120 68]; registers CUDA 16, Vulkan 18"
std::string format_facts(const Facts& facts);

Tone tone_of(Status status);

// "identical", or "identical, portable" where that was checked too.
std::string verdict_of(const Result& result);

// An edge case that passed, which is only counted.
bool is_folded(const Result& result);

// All that a case has to say besides its verdict and times. Some of the lines are empty.
Lines describe_case(const Result& result);

// "70 cases: 63 identical, 7 equivalent"
std::string tally(std::span<const Result> results);

// The device, what did not run and why, and the run's own yardsticks.
std::string describe_system(const System& system, const Style& style);

// The name, and the params that tell the case from its variant's others in `all`, ready to paste.
std::string label(const Result& result, std::span<const Result> all);

// What the two compilers made of each kernel, side by side.
std::string describe_kernels(const Report& report, const Style& style);

// A row for each case, and a count of the verdicts. Edge cases that pass are only counted.
std::string describe_results(const Report& report, const Style& style);

}  // namespace lanewise
