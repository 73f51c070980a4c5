#include "vulkan/frontend/hlsl_branches.hpp"

#include <set>

#include "vulkan/frontend/hlsl_source.hpp"
#include "vulkan/frontend/rewriter.hpp"

namespace lanewise::vulkan {
namespace {

// How many of its first operands can be a marked operator's condition, or an operand's value.
std::size_t values_taken_by(const Instruction& at) {
  switch (at.op) {
    case spv::OpSelect:
    case spv::OpLogicalAnd:
    case spv::OpLogicalOr:
    case spv::OpCompositeConstruct: return at.size();
    case spv::OpStore: return 2;
    case spv::OpBranchConditional:
    case spv::OpCompositeExtract:
    case spv::OpCopyLogical: return 1;
    default: return 0;
  }
}

class BranchMaker {
 public:
  explicit BranchMaker(const Module& module) : module_(module), made_(module) {
    for (const Instruction& at : made_.code()) {
      for (const Id id : at.operands.first(values_taken_by(at))) last_uses_[id] = &at;
    }
  }

  Spirv make() && {
    for (const Instruction& at : made_.code()) {
      if (!take_mark(at)) copy(at);
    }
    if (!open_.empty()) module_.fail("a condition chooses between operands with no value");
    return std::move(made_).finish();
  }

 private:
  struct Branch {
    Id condition = 0;
    Id header = 0;
    Id merge = 0;
    std::vector<const Instruction*> values;
  };

  bool take_mark(const Instruction& at) {
    const std::string name = at.op == spv::OpFunctionCall ? module_.name(at[0]) : "";
    if (!name.starts_with(kMarkPrefix)) return false;
    const auto mark = static_cast<Mark>(name[kMarkPrefix.size()]);
    const std::string number = name.substr(kMarkPrefix.size() + 1);
    if (mark == Mark::condition) {
      started_.insert(number);
      return true;
    }
    // A condition that is a vector chooses by component, and every operand is evaluated.
    if (started_.erase(number) > 0 && last_->op == spv::OpLogicalNot &&
        module_.definition(last_->type).op == spv::OpTypeBool) {
      conditions_[number] = last_->result;
    }
    if (const auto condition = conditions_.find(number); condition != conditions_.end()) {
      if (!open_.empty() && open_.back().condition == condition->second) close(at);
      open(condition->second, mark == Mark::if_true);
    }
    return true;
  }

  void copy(const Instruction& at) {
    // The first use of the condition is the operator itself.
    const Instruction& user = at.op == spv::OpSelectionMerge ? *std::next(&at) : at;
    if (!open_.empty() && values_taken_by(user) > 0 && user[0] == open_.back().condition) close(at);
    for (Word& id : made_.copy(at).last(at.size()).first(values_taken_by(at))) {
      if (merged_.contains(id)) id = merged_[id];
    }
    if (at.op == spv::OpLabel) block_ = at.result;
    (at.op == spv::OpLine ? line_ : last_) = &at;
    if (!open_.empty() && at.type != 0) open_.back().values.push_back(&at);
  }

  void open(Id condition, bool if_true) {
    const Id operand = made_.new_id();
    const Id merge = made_.new_id();
    open_.push_back({condition, block_, merge});
    made_.emit(spv::OpSelectionMerge, {merge, spv::SelectionControlMaskNone});
    made_.emit(spv::OpBranchConditional,
               {condition, if_true ? operand : merge, if_true ? merge : operand});
    made_.emit(spv::OpLabel, {block_ = operand});
    if (line_ != nullptr) made_.copy(*line_);
  }

  // Where the operand is skipped its value is zero, which the operator then passes over.
  void close(const Instruction& next) {
    const Branch branch = std::move(open_.back());
    open_.pop_back();
    made_.emit(spv::OpBranch, {branch.merge});
    made_.emit(spv::OpLabel, {branch.merge});
    for (const Instruction* value : branch.values) {
      const auto use = last_uses_.find(value->result);
      if (use == last_uses_.end() || use->second < &next) continue;
      const Id zero = made_.add_constant(spv::OpConstantNull, value->type);
      const Id either = merged_[value->result] = made_.new_id();
      made_.emit(spv::OpPhi, {value->type, either, value->result, block_, zero, branch.header});
    }
    block_ = branch.merge;
    if (line_ != nullptr) made_.copy(*line_);
  }

  const Module& module_;
  Rewriter made_;
  std::map<Id, const Instruction*> last_uses_;
  std::set<std::string> started_;         // operators whose condition is being evaluated
  std::map<std::string, Id> conditions_;  // of those that branch
  std::vector<Branch> open_;
  std::map<Id, Id> merged_;  // what stands for a value outside its branch
  Id block_ = 0;
  const Instruction* line_ = nullptr;
  const Instruction* last_ = nullptr;
};

}  // namespace

Spirv with_lazy_operands(const Module& module) { return BranchMaker(module).make(); }

}  // namespace lanewise::vulkan
