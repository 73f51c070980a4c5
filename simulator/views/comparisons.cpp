#include "simulator/views/comparisons.hpp"

#include <cmath>

#include "common/lists.hpp"

namespace lanewise::sim {
namespace {

static_assert(kLess.bits == MetComparison::kLess && kEqual.bits == MetComparison::kEqual &&
              kGreater.bits == MetComparison::kGreater);

long double compared_value(Scalar type, u64 bits) {
  if (is_float(type)) return to_double(type, bits);
  return is_signed(type) ? static_cast<long double>(signed_value(type, bits)) : bits;
}

}  // namespace

void ComparisonRecorder::launch_started(const Grid& grid) {
  program_ = add_once(programs_, grid.program.get());
}

void ComparisonRecorder::stepped(const Step& step) {
  const Instruction& at = step.instruction();
  if (at.op != Op::compare) return;
  const RegisterFile& registers = step.subgroup.registers;
  const ElementType type = element_type_of(at.type);
  const u64 key = program_ << 32 | step.pc;
  Site& site = sites_[key];
  const Lanes defined = step.lanes - registers.tainted(at.in[0]) - registers.tainted(at.in[1]);
  defined.for_each([&](u32 lane) {
    const u64 left = registers.get(at.in[0], lane) & mask_of(at.type);
    const u64 right = registers.get(at.in[1], lane) & mask_of(at.type);
    const long double gap = compared_value(at.type, left) - compared_value(at.type, right);
    if (!std::isfinite(gap)) return;
    MetComparison& met = site.comparison;
    if (met.seen == 0 || std::fabs(gap) < site.distance) {
      met = {key, at.get<Outcomes>().bits, met.seen, {type, left}, {type, right}};
      site.distance = std::fabs(gap);
    }
    met.seen |= gap < 0   ? MetComparison::kLess
                : gap > 0 ? MetComparison::kGreater
                          : MetComparison::kEqual;
  });
}

std::vector<MetComparison> ComparisonRecorder::all() const {
  std::vector<MetComparison> met;
  for (const auto& [key, site] : sites_) {
    if (site.comparison.seen != 0) met.push_back(site.comparison);
  }
  return met;
}

}  // namespace lanewise::sim
