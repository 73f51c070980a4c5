#include "simulator/detectors/rules.hpp"

#include <fmt/format.h>

namespace lanewise::sim {
namespace {

std::string breach_of(const Step& step, Lanes at_fault) {
  const Instruction& instruction = step.instruction();
  const Program& program = *step.grid.program;
  const std::string& deed = program.rule_of(instruction).deed;
  if (instruction.op == Op::require) {
    const u64 bits = step.subgroup.registers.get(instruction.in[1], at_fault.first());
    const std::string witness = Element{element_type_of(instruction.from), bits}.to_string();
    return fmt::format(fmt::runtime(deed), witness.substr(0, witness.find(" (")));
  }
  const char* const lanes = at_fault.count() == 1 ? "lane" : "lanes";
  if (instruction.op == Op::require_uniform)
    return fmt::format("{}, and it differs in {} {}", deed, lanes, list_of(at_fault));
  return fmt::format("{} without {} {} of its {}", deed, lanes, list_of(at_fault),
                     group_word(program));
}

void describe_breach(Finding& finding, const Actor& actor, const std::string& deed,
                     const std::string& cure) {
  finding.message = fmt::format("{}: {} of {} {}.{}{}", line_of(actor), thread_of(actor),
                                block_of(actor), deed, cure.empty() ? "" : " ", cure);
  add_location(finding, actor, deed);
}

}  // namespace

void RuleCheck::broke_rule(const Step& step, Lanes at_fault) {
  const Rule& rule = step.grid.program->rule_of(step.instruction());
  const Actor actor =
      step.actor((step.instruction().op == Op::require ? at_fault : step.lanes).first());
  findings_.add(rule.kind, actor, actor, [&](Finding& finding) {
    describe_breach(finding, actor, breach_of(step, at_fault), rule.cure);
  });
}

void RuleCheck::misused(const Step& step, const Rule& rule) {
  const Actor actor = step.actor(step.lanes.first());
  findings_.add(rule.kind, actor, actor,
                [&](Finding& finding) { describe_breach(finding, actor, rule.deed, rule.cure); });
}

}  // namespace lanewise::sim
