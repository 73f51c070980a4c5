#pragma once

// The state that the parts of the PTX lowering share.

#include <functional>
#include <set>

#include "simulator/program/builder.hpp"
#include "simulator/ptx/lower.hpp"
#include "simulator/ptx/syntax.hpp"

namespace lanewise::sim::ptx {

// Thrown while an instruction is lowered, and turned into one that gives up.
struct NotCovered {};

// A type as an instruction names it. `f16x2` is two of f16 in one register.
struct PackedType {
  Scalar scalar = Scalar::u32;
  u32 count = 1;
  bool is_predicate = false;

  [[nodiscard]] u32 bits() const { return bits_of(scalar) * count; }
};

std::optional<PackedType> type_named(std::string_view name);

// Throws NotCovered for a type that is not known.
u64 size_of(const Variable& variable);

// An opcode's modifiers. Each must be taken, so that none is ignored.
class Modifiers {
 public:
  explicit Modifiers(const std::string& opcode);

  [[nodiscard]] const std::string& name() const { return name_; }
  bool take(std::string_view word);
  // The position in `words` of the first that it has.
  std::optional<std::size_t> take_one(std::initializer_list<std::string_view> words);
  // Hints that change no result, by how they start.
  void ignore(std::initializer_list<std::string_view> starts);
  // In the order written. Throws NotCovered if there is none left.
  PackedType take_type();
  [[nodiscard]] bool all_taken() const { return words_.empty(); }

 private:
  std::string name_;
  std::vector<std::string> words_;
};

// As take_space numbers them.
constexpr std::size_t kSharedSpace = 0;
constexpr std::size_t kGlobalSpace = 1;
constexpr std::size_t kLocalSpace = 2;

class Lowering {
 public:
  Lowering(const Module& module, const Launch& launch, const SimulatorOptions& options,
           LoweredKernel& made);

  void run(const std::string& symbol);

 private:
  // A variable, a register or a parameter, once it has a place.
  struct Symbol {
    const Variable* declared = nullptr;
    Register held;         // a register's own
    u32 region = kNone;    // for a variable that has one
    u64 frame_offset = 0;  // for one on the stack
  };

  // A routine is lowered once. Its parameters and local arrays lie in a frame on the thread's
  // stack.
  struct Callee {
    const Routine* routine = nullptr;
    Label entry;
    Register return_to;                                     // the number of the call
    std::vector<Label> returns;                             // by that number
    std::map<std::pair<u32, std::string>, Symbol> symbols;  // by scope and name
    Registers registers;
    u64 frame_bytes = 0;
    std::set<Callee*> calls;
    bool is_recursive = false;
  };

  // In lower.cpp.
  void name_files();
  u32 place_for(u32 line);
  void lower_statement();
  void lower_operation();

  // In calls.cpp.
  Callee& survey(const std::string& name);
  void survey_symbols(Callee& callee);
  void survey_call(Callee& callee, const Statement& call);
  [[nodiscard]] std::vector<std::string> targets_of(const Statement& call) const;
  void reserve_stack();
  void lower_call();
  void call_routine(Callee& target, const Operand* results, const Operand* arguments);
  void call_library(const std::string& name, const Operand* results, const Operand* arguments);
  void copy_in_stack(u64 to, u64 from, u64 bytes);
  void save_registers(Op op);

  // In control.cpp.
  void lower_routine(Callee& callee);
  [[nodiscard]] std::vector<std::vector<u32>> successors_of(
      const std::vector<std::size_t>& starts) const;
  void lower_statements(std::span<const Statement> statements);
  void return_to_callers(const Callee& callee);
  [[nodiscard]] std::vector<std::size_t> jump_targets(const Statement& at) const;
  void lower_jump(const std::vector<Label>& targets, Label next, Label exit);

  // In operands.cpp.
  [[nodiscard]] const Operand& operand(std::size_t index) const { return at_->operands.at(index); }
  Symbol* find(const std::string& name);
  Symbol& module_variable(const std::string& name);
  Bytes first_contents(const Variable& variable);
  u64 address_in_initializer(const Operand& item);
  Register address_of(const Symbol& symbol, u64 offset);
  std::optional<Register> special_register(const std::string& name);
  std::optional<Register> lane_mask(const std::string& name);
  Register read(const Operand& from, Scalar type);
  Register read(std::size_t index, Scalar type) { return read(operand(index), type); }
  Registers read_parts(std::size_t index, PackedType type);
  Register predicate(const Operand& from);
  void write(const Operand& to, Register value, Scalar type);
  void write_parts(const Registers& parts, PackedType type);
  void each_part(PackedType type, const std::function<Register(const Registers&)>& compute);
  void write_both(Register value, Scalar type, Register second);
  Register apply(Op op, Scalar type, Register a, Register b = {}) {
    return build_.compute(op, type, {a, b});
  }
  Register on_words(Op op, Register a, u64 b) { return apply(op, Scalar::u32, a, build_.word(b)); }

  // In memory.cpp.
  bool lower_memory();
  Instruction access_at(const Operand& address, Access access, std::optional<std::size_t> space);
  Access access_rules(bool is_atomic);
  std::optional<std::size_t> take_space();
  Scope take_scope();
  void lower_transfer(Op op);
  void lower_atomic();
  void lower_address_conversion();
  void move_in_frame(Op op, u64 offset, Scalar type, Register value);

  // In integers.cpp.
  bool lower_integer(PackedType type);
  Register integer_part(Scalar type, const Registers& in, bool clamps);
  void lower_multiply(Scalar type);
  Register add_with_carry(Op op, Scalar type, Register a, Register b);
  void lower_dot(Scalar first);
  void lower_differences();
  void lower_packing(Scalar narrow);

  // In bits.cpp.
  bool lower_bits(PackedType packed);
  void lower_move(PackedType type);
  std::optional<Register> bit_field_operation(Scalar type);
  Register funnel_shift();
  Register permute();
  Register lookup();
  Register find_bit(Scalar type);
  Register find_nth_bit();

  // In floats.cpp.
  bool lower_float(PackedType type);
  Register float_part(Instruction model, const Registers& in, bool propagates_nan);
  std::optional<Rounding> take_rounding();
  Register saturated(Scalar type, Register value);
  Register rectified(Scalar type, Register value);
  Register converted(Instruction model, Register value, bool to_whole, bool flushes);
  Register infinite_if_huge(Register divisor);
  Register without_denormal(Register value);
  void lower_to_tf32();
  void lower_conversion(PackedType to);
  bool lower_comparison(PackedType type);
  Register test_class(Scalar type);

  // In mbarriers.cpp.
  bool lower_mbarrier();
  Register phase_of(Register state);

  // In matrices.cpp.
  bool lower_matrix();
  Registers fragment_in(std::size_t index, Scalar type, u32 count);
  void write_fragment(const Registers& elements, Scalar type);
  void lower_product(MatrixProduct shape, Scalar sum);
  void lower_mma();
  void lower_wmma();
  void lower_block_transfer(Op op);
  Register generic_address(const Operand& address);
  void move_element(Op op, Register address, Register index, Scalar type, Register value);

  // In warps.cpp.
  bool lower_warp();
  Register together(Instruction instruction, std::optional<std::size_t> mask_operand);
  void lower_shuffle();
  void lower_vote();
  void lower_match();
  void lower_barrier();

  const Module& module_;
  const Launch& launch_;
  const SimulatorOptions& options_;
  LoweredKernel& made_;
  Program& program_;
  Builder build_;

  std::map<u32, u32> files_;  // the user's, from PTX's numbers to the program's
  std::map<u32, u32> places_;
  std::map<std::string, Callee> callees_;
  std::vector<Callee*> callees_first_;
  std::map<std::pair<const Statement*, const Callee*>, u32> call_numbers_;
  std::map<std::string, Symbol> module_symbols_;
  std::optional<u32> dynamic_shared_;
  std::optional<u32> reserved_shared_;
  const Routine* kernel_ = nullptr;
  u32 stack_ = kNone;
  Register frame_;  // the offset of the present frame in the stack
  Register carry_;
  std::optional<SyncId> warp_sync_;  // One serves all, since lanes may meet at different ones.

  Callee* current_ = nullptr;
  const Statement* at_ = nullptr;
  Modifiers modifiers_{""};
};

}  // namespace lanewise::sim::ptx
