#pragma once

// PTX as it is written.

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "common/data/element.hpp"

namespace lanewise::sim::ptx {

struct Operand {
  enum class Kind { name, integer, real, address, list };

  Kind kind = Kind::name;
  std::string name;
  u64 number = 0;     // an integer, a float's bits, or what is added to a name
  u32 real_bits = 0;  // 32 or 64
  bool is_negated = false;
  bool is_generic = false;     // generic(name), in an initializer
  std::vector<Operand> items;  // in braces or brackets, or the two of `a|b`
};

struct Variable {
  std::string space;  // "reg", "param", "shared", ...
  std::string type;
  u64 alignment = 0;
  u64 count = 1;
  bool is_extern = false;
  std::vector<Operand> initializer;
};

struct Line {
  u32 file = 0;  // 0 for the PTX itself
  u32 line = 0;
  u32 caller = 0;  // in Module::lines, where 0 is none
};

struct Statement {
  std::string label;  // if it is one
  std::optional<Operand> guard;
  std::string opcode;  // with its modifiers
  std::vector<Operand> operands;
  u32 scope = 0;
  u32 line = 0;  // in Module::lines
};

// What a pair of braces declares.
struct Names {
  u32 outer = 0;
  std::map<std::string, Variable> variables;
  std::map<std::string, Variable> numbered;   // `%r<9>` is %r0 to %r8
  std::map<std::string, std::size_t> labels;  // the position of each
  std::map<std::string, std::vector<std::string>> target_lists;
};

struct Routine {
  std::vector<std::string> results;
  std::vector<std::string> parameters;
  std::vector<Names> scopes{1};  // the first has the results and the parameters
  std::vector<Statement> body;
};

struct Module {
  std::map<std::string, Variable> variables;
  std::map<std::string, Routine> routines;  // those with a body
  std::map<u32, std::string> files;
  std::vector<Line> lines{1};
};

// Throws InputError, with the line, for text that is not PTX. `file` names it.
Module parse(std::string_view text, const std::string& file);

}  // namespace lanewise::sim::ptx
