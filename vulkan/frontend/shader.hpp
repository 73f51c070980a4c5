#pragma once

#include <set>

#include "common/plan/plan.hpp"
#include "vulkan/frontend/module.hpp"

namespace lanewise::vulkan {

struct Type {
  enum class Kind {
    boolean,
    integer,
    floating,
    vector,
    matrix,
    array,
    runtime_array,
    structure,
    pointer,
    cooperative_matrix,
    opaque,  // an image, a sampler or both, which counts as a handle of 64 bits
    other,
  };
  Id id = 0;
  Kind kind = Kind::other;

  // Of a number. A boolean has 32 bits, and a pointer 64.
  u32 bits = 0;
  bool is_signed = false;
  std::optional<Word> encoding;

  Id element = 0;  // a component, a column, an element, or what a pointer points to
  u64 count = 0;   // how many of them
  std::span<const Id> members;
  Word storage = 0;  // of a pointer

  // Of a cooperative matrix.
  u64 rows = 0;
  u64 columns = 0;
  Word scope = 0;

  [[nodiscard]] bool is_scalar() const { return bits != 0; }
};

// One entry point of a module, with the specialization of one launch.
class Shader {
 public:
  // Where the shader leaves its local size open, the launch's block sets it. Throws InputError.
  Shader(Spirv spirv, const Launch& launch);
  // As a pipeline specialises it: with the bits of constants by ID, of which it may lack some.
  Shader(Spirv spirv, std::string file, const std::string& entry_point,
         const std::map<u32, u64>& constants);

  [[nodiscard]] const Module& module() const { return module_; }
  [[nodiscard]] Id entry() const { return entry_; }
  [[nodiscard]] const std::string& entry_name() const { return entry_name_; }
  [[nodiscard]] const std::vector<std::string>& entry_names() const { return entry_names_; }
  [[nodiscard]] Dim3 local_size() const { return local_size_; }
  [[nodiscard]] const std::map<u32, Element>& specialization() const { return specialization_; }

  // The entry point's declarations of one execution mode.
  [[nodiscard]] std::vector<Instruction> modes(Word mode) const;

  // The entry point and all that it calls, and whether they name an ID.
  [[nodiscard]] const std::vector<const Function*>& functions() const { return functions_; }
  [[nodiscard]] bool uses(Id id) const { return used_.contains(id); }

  [[nodiscard]] const Type& type(Id id) const;
  [[nodiscard]] const Type& type_of(Id value) const { return type(module_.definition(value).type); }

  // The type of the numbers in a vector, a matrix or an array.
  [[nodiscard]] const Type& innermost(Id id) const;
  [[nodiscard]] ElementType element_type(Id id) const;

  // The bits of each scalar in a constant, in order. A cooperative matrix has one.
  [[nodiscard]] const std::vector<u64>& constant(Id id) const;
  [[nodiscard]] u64 number(Id id) const;

 private:
  void choose_entry(const std::string& wanted);
  void follow_calls();
  void specialise(const Launch& launch);
  [[nodiscard]] std::map<u32, Id> open_constants() const;  // their types, by constant ID
  void find_local_size();
  [[nodiscard]] std::vector<Id> local_size_ids() const;
  [[nodiscard]] Type read_type(const Instruction& definition) const;

  // In constants.cpp.
  [[nodiscard]] std::vector<u64> evaluate(const Instruction& definition) const;
  [[nodiscard]] std::vector<u64> evaluate_operation(const Instruction& definition) const;
  [[nodiscard]] u64 scalar_count(Id id) const;
  [[nodiscard]] std::pair<u64, u64> locate(Id id, std::span<const Word> indices) const;

  // A type or a constant may name only those before it, so that none contains itself.
  [[nodiscard]] Id earlier(Id id, const Instruction& user) const;

  Module module_;
  Id entry_ = 0;
  std::string entry_name_;
  std::vector<std::string> entry_names_;
  std::vector<const Function*> functions_;
  std::set<Id> used_;
  Dim3 local_size_;
  std::map<u32, Element> specialization_;  // by constant ID
  mutable std::map<Id, Type> types_;
  mutable std::map<Id, std::vector<u64>> constants_;
};

}  // namespace lanewise::vulkan
