#pragma once

// The state that the parts of the SPIR-V lowering share. A composite value becomes a register for
// each of its scalars, and so does a variable that is only ever indexed by constants.

#include <deque>
#include <exception>
#include <unordered_map>

#include "simulator/program/builder.hpp"
#include "simulator/spirv/lower.hpp"
#include "vulkan/frontend/layout.hpp"

namespace lanewise::sim::spirv {

using vulkan::Id;
using vulkan::Type;
using vulkan::Word;
using Source = vulkan::Instruction;

struct Pointer {
  vulkan::StoredType stored;

  Id variable = 0;  // if set, it points at `cells`, which are part of that variable
  Registers cells;

  Access access;
  Register base;
  Register index;
  bool checks_arrays = true;  // With robust access, only a buffer's own end counts.
  bool is_whole = true;       // It points at all of its region.
  bool is_table = false;      // It points at an array of buffers, whose handles its region holds.
  Register bound_bytes;       // of one of those
  Register is_outside;        // of a texel, whose value is then undefined
};

struct Value {
  Registers parts;
  std::optional<Pointer> pointer;
  std::exception_ptr gap;        // of a variable that is not covered, for when it is used
  std::optional<Access> access;  // of an image: how its variable is declared
};

// Its message is only the name of the thing.
struct NotCovered : Unsupported {
  using Unsupported::Unsupported;
};

class Lowering {
 public:
  // Variables that turn out to need memory are added to `in_memory`, and the work must then be
  // redone.
  Lowering(const vulkan::Shader& shader, const vulkan::Interface& interface,
           const SimulatorOptions& options, u32 width, std::set<Id>& in_memory, Program& program);

  void run(const Code& code);

 private:
  struct BasicBlock {
    std::span<const Source> code;
    Place line;  // in force at its start
    Label label;
    std::optional<Label> entry;  // of a loop, for the edges from outside it
    Registers uniform_flags;     // of the constructs that meet again here
    bool is_reachable = false;
    bool is_lowered = false;
  };

  // A loop that holds the instruction at hand.
  struct Loop {
    std::size_t depth = 0;  // of its frame
    Id merge = 0;
    Register rounds;  // since the last barrier
  };

  // One inlined call.
  struct Frame {
    Id function = 0;
    u32 call_place = 0;
    Label end;
    Registers result;
    std::unordered_map<Id, Value> values;
    std::unordered_map<Id, BasicBlock> blocks;
    std::unordered_map<Id, Registers> incoming;  // by phi
    Id block = 0;                                // that is being lowered
  };

  // In lower.cpp.
  void lower(const Source& at);
  void lower_extended(const Source& at);
  [[noreturn]] static void not_covered(std::string_view what);
  void require_covered(Id type) const;
  void give_up(const Unsupported& cause);

  // In sources.cpp.
  u32 file_named_by(Id string, const Code& code);
  void read_sources(const Code& code);
  void show_disassembly(const std::string& name);
  [[nodiscard]] std::optional<Place> line_in(const Source& at) const;
  void move_to(Place line);
  void name_arguments();
  [[nodiscard]] std::string name_of(Id variable) const;
  void show_variable(const Pointer& changed);

  // In control.cpp.
  Registers inline_call(Id function, std::vector<Value> arguments);
  std::vector<Id> order_blocks(const vulkan::Function& function, Frame& frame);
  [[nodiscard]] std::vector<Id> successors(const Source& end) const;
  void lower_block(Id id);
  void lower_code(Id id, const Source* merge);
  void end_block(Id id, const Source& end);
  void lower_switch(const Source& end);
  Label edge_to(Id id);
  Registers& incoming(const Source& phi);
  Register company();
  Register check_uniform();
  void meet_again_if(Register was_uniform);
  void count_round(Register rounds);
  Register take_rounds();

  // In values.cpp.
  const Type& type(Id id) const { return shader_.type(id); }
  const std::vector<Scalar>& scalars(Id id);
  Scalar scalar(Id type) { return scalars(type).at(0); }
  Scalar scalar_in(Id value) { return scalar(module_.definition(value).type); }
  Registers variables(Id type);
  const Value& value(Id id);
  Registers parts(Id id);
  Register part(Id id);
  Register word_in(Id id);
  void define(const Source& at, Registers parts);
  void append_constant(Id id, std::span<const u64>& bits, Registers& to);
  std::pair<std::size_t, Id> step_into(Id composite, u64 index);
  bool lower_composite(const Source& at);
  Registers extract_or_insert(const Source& at);
  Registers index_dynamically(const Source& at);

  // In memory.cpp.
  Value declare(const Source& variable);
  Value declare_covered(const Source& variable);
  void place_in_argument(const Source& variable, Pointer& made);
  void place_in_shared_memory(const Source& variable, Pointer& made);
  [[nodiscard]] u64 zeroed_bytes(const Source& shared) const;
  Value declare_local(const Source& variable, const std::optional<Registers>& first);
  Registers built_in(Word which, Id wanted);
  Pointer pointer(Id id);
  Register address_of(Pointer pointer);
  void fold_index(Pointer& pointer);
  void name_member(Access& access, Id structure, Word member);
  void chain(Pointer& pointer, Id index);
  void add_index(Pointer& pointer, Id index, u64 stride, u64 count);
  void apply_decorations(Access& access, Id id, Word member = vulkan::Module::kWhole) const;
  std::size_t apply_operands(Access& access, const Source& at, std::size_t first) const;
  void transfer(Op op, const Pointer& pointer, const Registers& parts);
  Registers load(const Pointer& pointer);
  void store(const Pointer& pointer, const Registers& parts);
  bool lower_memory(const Source& at);
  Pointer lower_chain(const Source& at);
  Register array_length(const Source& at);
  Register elements_between(const Source& at);
  [[nodiscard]] u64 stride_of(Id pointer) const;

  // In images.cpp.
  struct ImageCall {
    Access access;
    Registers in;
    Registers offsets;
  };
  ImageCall image_call(ImageUse::Kind kind, Id image_type, const Value& image);
  Registers words_of(Id id);
  Registers fresh_words(std::size_t count);
  void take_coordinates(ImageCall& call, Id coordinates, bool is_projective);
  void take_image_operands(ImageCall& call, const Source& at);
  Registers emit_image_call(Op op, const ImageCall& call, Registers out);
  Registers read_texel(const Source& at, ImageUse::Kind kind);
  void write_texel(const Source& at);
  Registers query_image(const Source& at);
  Pointer texel_pointer(const Source& at);
  bool lower_image(const Source& at);
  void choose_buffer(Pointer& table, Id index);
  Word semantics_of_device_memory();

  // In synchronization.cpp.
  [[nodiscard]] Scope scope_in(Id id) const;
  Sync sync_of(Id scope, Id semantics);
  bool lower_synchronization(const Source& at);
  void lower_atomic(const Source& at, Op combine);

  // In float_rules.cpp.
  [[nodiscard]] bool has_mode(Word mode, Word bits) const {
    return float_modes_.contains({mode, bits});
  }
  void read_fast_math(const Source& at);
  bool flushes(u32 bits, bool do_gpus);
  bool assumes(Word flag, Scalar type);
  [[nodiscard]] Instruction with_float_rules(Instruction instruction);
  Register compare_floats(Outcomes outcomes, Scalar type, Register a, Register b);
  Register exactly(Op op, Scalar type, Registers in, Rounding rounding = {});
  Register flushed_if_required(Scalar type, Register value);
  Register as_divisor(Scalar type, Register value);
  void relax(const Source& at, Registers& parts);

  // In arithmetic.cpp.
  Register arithmetic(Op op, Scalar type, Registers in);
  Register function(Function which, Scalar type, Registers in);
  Register dot(Scalar type, const Registers& a, const Registers& b);
  Register converted(Scalar to, Scalar from, Register value, Id decorated = 0);
  Register negated(Scalar type, Register value);
  template <class Each>
  Registers each_component(const Source& at, std::size_t first_operand, const Each& each);
  bool lower_arithmetic(const Source& at);
  std::optional<Register> integer_component(const Source& at, const Registers& in);
  std::optional<Register> float_component(const Source& at, const Registers& in);
  std::optional<Register> comparison(const Source& at, const Registers& in);
  Register division(Word op, Scalar type, Register a, Register b);
  std::optional<Registers> whole_operation(const Source& at);
  Registers matrix_times(const Source& at);
  Registers with_carry(const Source& at);
  Register integer_dot(const Source& at);

  // In glsl.cpp.
  Registers lower_glsl(const Source& at);
  std::optional<Registers> glsl_geometry(const Source& at);
  std::optional<Registers> glsl_packing(const Source& at);
  Registers glsl_split(const Source& at);
  Register glsl_integer(Word which, Scalar declared, const Registers& in);
  Register glsl_float(Word which, Scalar type, const Registers& in);
  Register glsl_function(Word which, Scalar type, const Registers& in);
  Register determinant(Scalar type, const Registers& matrix);

  // In subgroups.cpp.
  Registers collective(Instruction instruction, std::size_t results = 1);
  Registers ballot(Register condition);
  Register vote_in_quad(Op combine, Register holds);
  Register any_of(const Registers& words);
  Register lowest_lane(const Registers& words);
  Registers lanes_below(Register lane);
  Registers shuffled(Id value, Register lane);
  Register same_in_subgroup(Register number);
  Register lane_in_quad(Register index);
  bool lower_subgroup(const Source& at);
  std::optional<Registers> subgroup_vote(const Source& at, Id value);
  std::optional<Registers> subgroup_ballot(const Source& at);
  std::optional<Register> source_lane(const Source& at);
  std::optional<Registers> subgroup_arithmetic(const Source& at);

  // In matrices.cpp.
  [[nodiscard]] u32 share_of(const Type& matrix) const;
  bool lower_matrix(const Source& at);
  void move_matrix(const Source& at, Id matrix, std::size_t layout_operand,
                   const Registers& shares);

  // In matrix_rules.cpp.
  [[nodiscard]] bool needs_whole_subgroup(const Source& at) const;
  void check_block_for_matrices();
  void check_use_of_matrix(const Source& at);
  void check_place_of_matrix(const Source& at, const Pointer& start, Register pitch, u64 line);

  const vulkan::Shader& shader_;
  const vulkan::Module& module_;
  const vulkan::Interface& interface_;
  const SimulatorOptions& options_;
  const FloatChoices& floats_;
  u32 width_;
  std::set<Id>& in_memory_;
  Program& program_;
  Builder build_;
  vulkan::MemoryLayout layout_;

  std::deque<Frame> frames_;
  struct Switch {
    std::size_t depth = 0;  // of calls
    Id merge = 0;
    Register selector;
  };
  std::vector<Switch> switches_;  // those that hold the block at hand
  std::vector<Loop> loops_;
  std::map<Id, std::string> argument_names_;
  std::unordered_map<Id, Value> globals_;
  std::unordered_map<Id, std::vector<Scalar>> scalars_;
  std::map<Id, u32> files_;                      // by the OpString of each
  std::optional<u32> shared_blocks_;             // the region that explicitly laid out blocks share
  std::set<std::pair<Word, Word>> float_modes_;  // each with its width
  std::optional<Word> device_semantics_;
  bool has_fast_math_defaults_ = !shader_.modes(vulkan::kModeFastMathDefault).empty();
  std::vector<u32> disassembled_lines_;  // of each instruction, if the module has no lines
  std::map<std::pair<u32, u32>, std::vector<Id>> blocks_on_line_;  // by file and line

  // Of the instruction at hand.
  std::optional<Word> fast_math_;
  bool may_fuse_ = true;

  // Where lanes need not meet again, each keeps a hash of its path since they last had to. Only
  // lanes whose paths agree take part in a subgroup operation together. Otherwise this is zero.
  Register path_;
};

// Applies `each` to the operands' components in turn. A scalar operand serves for every component.
template <class Each>
Registers Lowering::each_component(const Source& at, std::size_t first_operand, const Each& each) {
  std::vector<Registers> operands;
  for (const Id operand : at.from(first_operand)) operands.push_back(parts(operand));
  Registers made;
  for (std::size_t i = 0; i < scalars(at.type).size(); ++i) {
    Registers in;
    for (const Registers& operand : operands) in.push_back(operand.at(operand.size() == 1 ? 0 : i));
    const std::optional<Register> component = each(in);
    if (!component) return {};
    made.push_back(*component);
  }
  return made;
}

}  // namespace lanewise::sim::spirv
