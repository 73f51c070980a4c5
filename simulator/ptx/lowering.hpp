#pragma once

// The state that the parts of the PTX lowering share.

#include <functional>

#include "simulator/program/builder.hpp"
#include "simulator/ptx/call_graph.hpp"
#include "simulator/ptx/lower.hpp"

namespace lanewise::sim::ptx {

// Braces around one item are optional.
inline std::span<const Operand> each_of(const Operand& operand) {
  return operand.kind == Operand::Kind::list ? std::span(operand.items) : std::span(&operand, 1);
}

constexpr u8 kAllMemory = kSharedMemory | kBufferMemory;

class Lowering {
 public:
  Lowering(const Module& module, const Routine& kernel, const KernelOptions& options,
           LoweredKernel& made);

  void run();

 private:
  // One copy of a routine in the program.
  struct Instance {
    const Callee* callee = nullptr;
    std::vector<std::optional<Register>> cells;
    Register frame;  // its offset in the stack
    Label exit;
    u32 call_place = 0;
    std::map<u32, u32> places;         // by the body's lines
    const Instance* caller = nullptr;  // if it is inlined
    const Statement* call = nullptr;

    [[nodiscard]] const Survey& survey() const { return callee->survey; }
    [[nodiscard]] const Variable& variable(u32 number) const {
      return survey().body->variables[number];
    }
  };

  // Code that several places jump to, and that jumps back.
  struct Subroutine {
    Label entry;
    Register return_to;          // the number of the call
    std::vector<Label> returns;  // by that number
  };

  struct SharedCallee {
    Instance instance;
    Subroutine code;
  };

  // A value on its way to some bytes of a parameter.
  struct Piece {
    u32 variable = 0;
    u64 offset = 0;
    Scalar type = Scalar::u32;
    Register value;
  };

  // In lower.cpp.
  u32 place_for(u32 line);
  void begin_statement(const Statement& statement);
  void lower_statement();
  void lower_operation();
  void lower_hint();
  void lower_trap();
  [[nodiscard]] std::string line_at_hand() const;
  void give_up(const NotCovered& cause);
  void lower_if(Register condition, const std::function<void()>& then);

  // In control.cpp.
  void lower_body(Instance& instance);
  void lower_block(u32 block, const std::vector<Label>& ways_in, Label end);
  void lower_jump(std::vector<Label> targets, Label next);
  void branch_on(Register condition, Label then, Label otherwise);
  [[nodiscard]] bool reaches_the_end(u32 block, u32 next) const;
  Subroutine subroutine();
  void go_to(Subroutine& code);
  void return_from(const Subroutine& code);

  // In calls.cpp.
  void reserve_stack();
  void lower_call();
  void call_routine(const Callee& target, const CallOperands& operands);
  void call_library(const CallOperands& operands);
  void call_heap(const CallOperands& operands);
  std::vector<Piece> arguments_for(const Callee& target, std::span<const Operand> given);
  std::vector<Piece> results_of(Instance& target, std::span<const Operand> wanted);
  void push_frame(Instance& instance);
  void save_registers(Op op);

  // In homes.cpp: a routine's own variables.
  Instance instance_of(const Callee& callee);
  void unset_variables(Instance& instance);
  Register cell(Instance& instance, u32 number);
  void set_cell(Instance& instance, u32 number, Register value);
  Register fetch(Instance& instance, u32 variable, u64 offset, Scalar type);
  void put(Instance& instance, const Piece& piece);
  void move_in_memory(Op op, Instance& instance, const Piece& piece);
  u32 region_of(const Instance& instance, u32 variable);
  u32 region_of(const Variable& of_module);
  Register changeable(Scalar type);
  Register snapshot(Register value);

  // In operands.cpp.
  const Operand& operand(std::size_t index);
  [[nodiscard]] bool has_operand(std::size_t index) const {
    return index < at_.statement->operands.size();
  }
  std::span<const Operand> items_of(std::size_t index, std::size_t count);
  [[nodiscard]] bool is_register(const Operand& named) const;
  Register literal(const Operand& from, Scalar type);
  Register read_register(const Operand& from, Scalar type);
  Register address_of(const Operand& named);
  u64 address_of_variable(const Variable& of_module);
  Register read(const Operand& from, Scalar type);
  Register read(std::size_t index, Scalar type) { return read(operand(index), type); }
  Registers read_parts(std::size_t index, PackedType type);
  Register predicate(const Operand& from);
  void write(const Operand& to, Register value, Scalar type);
  void show_variables(std::string_view name, Register held, Scalar bits);
  void write_parts(const Registers& parts, PackedType type);
  void each_part(PackedType type, const std::function<Register(const Registers&)>& compute);
  void write_both(Register value, Scalar type, Register second);
  [[nodiscard]] const Instruction* producer_of(Register value, Op op) const;
  Register apply(Op op, Scalar type, Register a, Register b = {}) {
    return build_.compute(op, type, {a, b});
  }
  Register on_words(Op op, Register a, u64 b) { return apply(op, Scalar::u32, a, build_.word(b)); }
  Register on_addresses(Op op, Register a, u64 b) {
    return apply(op, Scalar::u64, a, build_.constant(Scalar::u64, b));
  }

  // In special_registers.cpp.
  Register special_register(std::string_view name);
  Register reserved_shared_memory();
  [[nodiscard]] bool may_be_in_cooperative_groups() const;

  // In memory.cpp.
  Instruction access_at(const Operand& address, Access access, std::optional<StateSpace> space);
  void fold_index(Registers& place, Access& access);
  Register generic_address(const Operand& address, std::optional<StateSpace> space);
  Access access_rules(bool is_atomic);
  std::optional<StateSpace> take_space();
  Scope take_scope();
  void take_cache_hints();
  void lower_transfer();
  void lower_atomic();
  void lower_address_conversion();
  void lower_fence();
  void move_at(Op op, Scalar type, Registers place, const Access& access, const Registers& values);

  // In async_copies.cpp.
  struct CopyQueue {
    u32 region = kNone;
    Register issued;    // how many copies the thread has started
    Register finished;  // and waited for
    Register groups;    // that it has committed
    Register awaited;   // The groups below this one are to finish.
    Subroutine finish;
    std::vector<std::pair<u32, u32>> kinds;  // the place and the size of each kind of copy
  };
  CopyQueue& copy_queue();
  void lower_copy();
  void start_copy();
  Registers read_for_copy(Register address, u32 bytes, Register wanted);
  void move_in_queue(Op op, Register number, u64 offset, const Registers& words);
  void wait_for_copies(Register below_group);
  void lower_finishing_of_copies();

  // In integers.cpp.
  void lower_integer(PackedType type);
  Register integer_part(Scalar type, const Registers& in, bool clamps);
  void lower_multiply(Scalar type);
  Register add_with_carry(Op op, Scalar type, Register a, Register b);
  void lower_dot(Scalar first);
  void lower_differences();
  void lower_packing(Scalar narrow);

  // In bits.cpp.
  void lower_bits(PackedType packed);
  void lower_move();
  Register bit_field_operation(Scalar type);
  Register funnel_shift();
  Register permute();
  Register lookup();
  Register find_bit(Scalar type);
  Register find_nth_bit();

  // In floats.cpp.
  void lower_float(PackedType type);
  Register float_part(Instruction model, const Registers& in, bool propagates_nan);
  std::optional<Rounding> take_rounding();
  Register saturated(Scalar type, Register value);
  Register rectified(Scalar type, Register value);
  Register converted(Instruction model, Register value, bool to_whole, bool flushes);
  Register infinite_if_huge(Register divisor);
  Register without_denormal(Register value);
  void lower_to_tf32();
  void lower_conversion();
  void lower_comparison(PackedType type);
  Register test_class(Scalar type);

  // In mbarriers.cpp.
  void lower_mbarrier();
  Register arrive_at_mbarrier(Register address, Register count);
  Register phase_of(Register state);

  // In textures.cpp.
  ImageUse take_geometry(ImageUse::Kind kind);
  Registers place_in_image(const Operand& place, const ImageUse& use, Scalar coordinates);
  Registers read_axes(std::size_t index, const ImageUse& use, Scalar type);
  void lower_texture();
  void lower_surface();
  void lower_image_query();

  // In matrices.cpp.
  void lower_matrix();
  Scalar take_element_type();
  Registers fragment_in(std::size_t index, Scalar type, u32 count);
  void write_fragment(const Registers& elements, Scalar type);
  void lower_product(MatrixProduct shape, Scalar sum);
  void lower_mma();
  void lower_wmma();
  void lower_wmma_transfer(const MatrixProduct& shape);
  void check_wmma_place(Register address, Register stride, Scalar type, u64 fragment_bytes);
  void lower_block_transfer(Op op);
  void move_element(Op op, Register address, Register index, Scalar type, Register value);

  // In warps.cpp.
  void lower_warp();
  Register take_mask(std::size_t index);
  Register together(Instruction instruction, Register mask);
  Register ballot(Register flag, Register mask);
  TextId qualifiers();
  void lower_shuffle();
  void lower_vote();
  void lower_match();
  void lower_reduction();
  void lower_barrier();
  void check_barrier(Register number, Register count, bool waits);

  const Module& module_;
  const KernelOptions& options_;
  LoweredKernel& made_;
  Program& program_;
  Builder build_;
  CallGraph calls_;

  std::map<u32, u32> files_;  // the user's, from PTX's numbers to the program's
  std::map<const Callee*, SharedCallee> shared_callees_;
  std::map<const Variable*, u32> regions_;
  std::set<u32> changeable_;  // the rows that more than one instruction may write
  std::optional<u32> dynamic_shared_;
  std::optional<u32> reserved_shared_;
  u32 stack_ = kNone;
  Register stack_top_;
  Register carry_;
  std::optional<SyncId> warp_sync_;  // One serves all, since lanes may meet at different ones.
  std::map<const Statement*, SyncId> barriers_;
  std::optional<CopyQueue> copies_;
  bool asks_for_grid_workspace_ = false;

  // The statement at hand. Like its modifiers, each of its operands must be used.
  struct {
    Instance* instance = nullptr;
    const Statement* statement = nullptr;
    Operation operation;
    u64 used_operands = 0;  // a bit for each
  } at_;
  Modifiers modifiers_;
};

}  // namespace lanewise::sim::ptx
