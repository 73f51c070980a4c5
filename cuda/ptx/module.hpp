#pragma once

// PTX as it is written. Every name and word is a view of its module's text.

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "common/data/element.hpp"
#include "common/device.hpp"

namespace lanewise::cuda::ptx {

constexpr u32 kNoVariable = ~u32{0};

struct Operand {
  enum class Kind : u8 {
    name,
    integer,
    real,
    address,  // [name + number]; either may be missing
    list,     // in braces or parentheses, or the targets of brx
    pair,     // a|b
    label,    // `number` is the position of the statement that follows it
    other,    // what only textures, video instructions and `name[index]` are given
  };

  Kind kind = Kind::name;
  std::string_view name;
  u32 variable = kNoVariable;  // in Body::variables, if that is what the name means
  u64 number = 0;              // an integer, a float's bits, or what is added to a name
  u32 real_bits = 0;           // 32 or 64
  bool is_negated = false;
  u64 mask = 0;  // in an initializer, the byte of the value that is wanted
  std::vector<Operand> items;
};

enum class StateSpace : u8 { reg, param, local, shared, global, constant };

// A piece of the module that is read only when it is needed.
struct Excerpt {
  std::string_view text;
  u32 line = 1;
};

struct Variable {
  std::string_view name;
  StateSpace space = StateSpace::reg;
  std::string_view type;  // "u32"
  u64 alignment = 0;      // if it is stated
  u64 count = 1;          // of scalars
  bool is_array = false;
  bool is_extern = false;
  bool is_pointer = false;  // by a parameter's .ptr
  bool is_managed = false;
  Excerpt initializer;

  // Each is 0 for an opaque type, such as .texref. A predicate counts as a word.
  [[nodiscard]] u64 scalar_size() const;
  [[nodiscard]] u64 size() const { return scalar_size() * count; }
};

struct Line {
  u32 file = 0;  // 0 for the PTX itself
  u32 line = 0;
  u32 caller = 0;  // in Body::lines, where 0 is none
  u32 column = 0;
};

struct Statement {
  std::optional<Operand> guard;
  std::string opcode;  // with its modifiers
  std::vector<Operand> operands;
  u32 line = 0;  // in Body::lines
};

struct Body {
  std::vector<Variable> variables;  // The routine's results come first, and then its parameters.
  std::vector<Statement> statements;
  std::vector<Line> lines{1};
};

// A kernel or a function.
struct Routine {
  std::string_view name;
  bool is_kernel = false;
  std::vector<Variable> results;
  std::vector<Variable> parameters;
  std::optional<Dim3> largest_block;   // .maxntid
  std::optional<Dim3> required_block;  // .reqntid
  Excerpt body;
};

// A variable of the source that lies in a function's array of local memory.
struct SourceVariable {
  std::string name;
  u64 offset = 0;
  u64 size = 0;
};

// A number of the source that a register holds, for some or all of its life.
struct RegisterVariable {
  std::string name;
  ElementType::Kind kind = ElementType::Kind::unsigned_integer;
};

using RegisterVariables = std::multimap<std::string, RegisterVariable, std::less<>>;  // by register

// Bodies, initializers and debug information are read when they are first asked for, so a module of
// many kernels costs little more than those that run. Several threads may ask at once. Whatever
// reads throws InputError, with the line, for text that is not PTX.
class Module {
 public:
  // `file` names it in errors.
  Module(std::string text, std::string file);

  [[nodiscard]] const std::string& file() const;
  [[nodiscard]] bool is_unoptimised() const { return is_unoptimised_; }
  [[nodiscard]] u64 address_bits() const { return address_bits_; }
  [[nodiscard]] const std::map<u32, std::string>& source_files() const { return source_files_; }

  // In the order written. A routine with no body is left out.
  [[nodiscard]] const std::vector<Variable>& variables() const { return variables_; }
  [[nodiscard]] const std::vector<Routine>& routines() const { return routines_; }
  // Null if there is none.
  [[nodiscard]] const Variable* variable(std::string_view name) const;
  [[nodiscard]] const Routine* routine(std::string_view name) const;

  [[nodiscard]] const Body& body_of(const Routine& routine) const;
  // Scalars, with all braces taken away.
  [[nodiscard]] std::vector<Operand> initializer_of(const Variable& variable) const;
  // Empty without debug information.
  [[nodiscard]] const std::vector<SourceVariable>& source_variables_in(const Variable& local) const;
  [[nodiscard]] const RegisterVariables& register_variables_in(const Routine& routine) const;

 private:
  friend class ModuleReader;
  struct Shared;

  void read_debug_info() const;

  std::shared_ptr<Shared> shared_;
  bool is_unoptimised_ = false;
  u64 address_bits_ = 64;
  std::map<u32, std::string> source_files_;
  std::vector<Variable> variables_;
  std::vector<Routine> routines_;
  std::unordered_map<std::string_view, std::size_t> variable_numbers_;
  std::unordered_map<std::string_view, std::size_t> routine_numbers_;
  std::map<std::string_view, Excerpt> sections_;
};

inline Module parse(std::string_view text, const std::string& file) {
  return {std::string(text), file};
}

}  // namespace lanewise::cuda::ptx
