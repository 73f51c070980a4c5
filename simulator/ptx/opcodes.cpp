#include "simulator/ptx/opcodes.hpp"

#include <algorithm>

namespace lanewise::sim::ptx {
namespace {

std::optional<PackedType> type_named(std::string_view name) {
  using enum Scalar;
  static const std::unordered_map<std::string_view, PackedType> kTypes{
      {"b8", {u8}},        {"b16", {u16}},        {"b32", {u32}},          {"b64", {u64}},
      {"u8", {u8}},        {"u16", {u16}},        {"u32", {u32}},          {"u64", {u64}},
      {"s8", {i8}},        {"s16", {i16}},        {"s32", {i32}},          {"s64", {i64}},
      {"f16", {f16}},      {"bf16", {bf16}},      {"f32", {f32}},          {"f64", {f64}},
      {"f16x2", {f16, 2}}, {"bf16x2", {bf16, 2}}, {"e4m3x2", {e4m3, 2}},   {"e5m2x2", {e5m2, 2}},
      {"u16x2", {u16, 2}}, {"s16x2", {i16, 2}},   {"pred", {u32, 1, true}}};
  const auto found = kTypes.find(name);
  return found == kTypes.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace

const Operation& operation_of(const Statement& statement) {
  static const Operation kUnknown;
  static const std::unordered_map<std::string_view, Operation> kOperations{
      {"bra", {Opcode::bra, Family::jump}},
      {"brx", {Opcode::brx, Family::jump}},
      {"ret", {Opcode::ret, Family::jump}},
      {"exit", {Opcode::exit, Family::jump}},
      {"call", {Opcode::call, Family::call}},
      {"trap", {Opcode::trap, Family::trap}},
      {"brkpt", {Opcode::trap, Family::trap}},
      {"nanosleep", {Opcode::hint, Family::hint}},
      {"prefetch", {Opcode::hint, Family::hint}},
      {"prefetchu", {Opcode::hint, Family::hint}},
      {"applypriority", {Opcode::hint, Family::hint}},
      {"pmevent", {Opcode::hint, Family::hint}},
      {"griddepcontrol", {Opcode::hint, Family::hint}},
      {"createpolicy", {Opcode::createpolicy, Family::hint}},
      {"ld", {Opcode::ld, Family::transfer, Op::load}},
      {"ldu", {Opcode::ld, Family::transfer, Op::load}},
      {"st", {Opcode::st, Family::transfer, Op::store}},
      {"atom", {Opcode::atom, Family::atomic}},
      {"red", {Opcode::red, Family::atomic}},
      {"cvta", {Opcode::cvta, Family::address}},
      {"isspacep", {Opcode::isspacep, Family::address}},
      {"fence", {Opcode::fence, Family::fence}},
      {"membar", {Opcode::membar, Family::fence}},
      {"cp", {Opcode::cp, Family::copy}},
      {"mbarrier", {Opcode::mbarrier, Family::mbarrier}},
      {"tex", {Opcode::tex, Family::texture}},
      {"tld4", {Opcode::tld4, Family::texture}},
      {"suld", {Opcode::surface, Family::surface, Op::load}},
      {"sust", {Opcode::surface, Family::surface, Op::store}},
      {"sured", {Opcode::surface, Family::surface, Op::atomic}},
      {"txq", {Opcode::txq, Family::image_query}},
      {"suq", {Opcode::txq, Family::image_query}},
      {"mma", {Opcode::mma, Family::matrix}},
      {"wmma", {Opcode::wmma, Family::matrix}},
      {"ldmatrix", {Opcode::ldmatrix, Family::matrix, Op::load}},
      {"stmatrix", {Opcode::stmatrix, Family::matrix, Op::store}},
      {"shfl", {Opcode::shfl, Family::warp}},
      {"vote", {Opcode::vote, Family::warp}},
      {"match", {Opcode::match, Family::warp}},
      {"redux", {Opcode::redux, Family::warp}},
      {"elect", {Opcode::elect, Family::warp}},
      {"activemask", {Opcode::activemask, Family::warp}},
      {"bar", {Opcode::bar, Family::barrier}},
      {"barrier", {Opcode::barrier, Family::barrier}},
      {"mov", {Opcode::mov, Family::move}},
      {"and", {Opcode::logic, Family::bits, Op::bit_and}},
      {"or", {Opcode::logic, Family::bits, Op::bit_or}},
      {"xor", {Opcode::logic, Family::bits, Op::bit_xor}},
      {"not", {Opcode::invert, Family::bits}},
      {"cnot", {Opcode::cnot, Family::bits}},
      {"shl", {Opcode::shift, Family::bits, Op::shift_left}},
      {"shr", {Opcode::shift, Family::bits, Op::shift_right}},
      {"popc", {Opcode::popc, Family::bits, Op::count_ones}},
      {"clz", {Opcode::clz, Family::bits, Op::count_leading_zeros}},
      {"brev", {Opcode::brev, Family::bits, Op::reverse_bits}},
      {"bfind", {Opcode::bfind, Family::bits}},
      {"fns", {Opcode::fns, Family::bits}},
      {"shf", {Opcode::shf, Family::bits}},
      {"prmt", {Opcode::prmt, Family::bits}},
      {"lop3", {Opcode::lop3, Family::bits}},
      {"selp", {Opcode::selp, Family::bits}},
      {"bfe", {Opcode::bfe, Family::bits}},
      {"bfi", {Opcode::bfi, Family::bits}},
      {"bmsk", {Opcode::bmsk, Family::bits}},
      {"szext", {Opcode::szext, Family::bits}},
      {"add", {Opcode::add, Family::arithmetic, Op::add}},
      {"sub", {Opcode::sub, Family::arithmetic, Op::subtract}},
      {"mul", {Opcode::mul, Family::arithmetic, Op::multiply}},
      {"mad", {Opcode::mad, Family::arithmetic, Op::fma}},
      {"div", {Opcode::div, Family::arithmetic, Op::divide}},
      {"min", {Opcode::min, Family::arithmetic, Op::minimum}},
      {"max", {Opcode::max, Family::arithmetic, Op::maximum}},
      {"abs", {Opcode::abs, Family::arithmetic}},
      {"neg", {Opcode::neg, Family::arithmetic}},
      {"addc", {Opcode::addc, Family::integer, Op::add}},
      {"subc", {Opcode::subc, Family::integer, Op::subtract}},
      {"madc", {Opcode::madc, Family::integer, Op::fma}},
      {"mul24", {Opcode::mul24, Family::integer, Op::multiply}},
      {"mad24", {Opcode::mad24, Family::integer, Op::fma}},
      {"rem", {Opcode::rem, Family::integer, Op::remainder}},
      {"sad", {Opcode::sad, Family::integer}},
      {"dp2a", {Opcode::dp2a, Family::integer}},
      {"dp4a", {Opcode::dp4a, Family::integer}},
      {"vabsdiff2", {Opcode::vabsdiff2, Family::integer}},
      {"vabsdiff4", {Opcode::vabsdiff4, Family::integer}},
      {"fma", {Opcode::fma, Family::real, Op::fma}},
      {"sqrt", {Opcode::sqrt, Family::real, Op::square_root}},
      {"rcp", {Opcode::rcp, Family::real}},
      {"copysign", {Opcode::copysign, Family::real}},
      {"testp", {Opcode::testp, Family::real}},
      {"rsqrt", {Opcode::function, Family::real, Op::function, Function::inverse_sqrt}},
      {"sin", {Opcode::function, Family::real, Op::function, Function::sin}},
      {"cos", {Opcode::function, Family::real, Op::function, Function::cos}},
      {"lg2", {Opcode::function, Family::real, Op::function, Function::log2}},
      {"ex2", {Opcode::function, Family::real, Op::function, Function::exp2}},
      {"tanh", {Opcode::function, Family::real, Op::function, Function::tanh}},
      {"set", {Opcode::set, Family::comparison}},
      {"setp", {Opcode::setp, Family::comparison}},
      {"slct", {Opcode::slct, Family::comparison}},
      {"cvt", {Opcode::cvt, Family::conversion}},
  };
  const std::string_view opcode = statement.opcode;
  const auto found = kOperations.find(opcode.substr(0, opcode.find('.')));
  return found == kOperations.end() ? kUnknown : found->second;
}

Modifiers::Modifiers(const Statement& statement) {
  std::string_view rest = statement.opcode;
  for (auto dot = rest.find('.'); dot != std::string_view::npos;) {
    rest.remove_prefix(dot + 1);
    dot = rest.find('.');
    words_.push_back(rest.substr(0, dot));
  }
}

bool Modifiers::take(std::string_view word) {
  const auto found = std::ranges::find(words_, word);
  if (found == words_.end()) return false;
  words_.erase(found);
  return true;
}

std::optional<std::size_t> Modifiers::take_one(std::initializer_list<std::string_view> words) {
  for (const std::string_view& word : words) {
    if (take(word)) return &word - words.begin();
  }
  return std::nullopt;
}

std::size_t Modifiers::require_one(std::initializer_list<std::string_view> words) {
  const auto position = take_one(words);
  if (!position) throw NotCovered();
  return *position;
}

void Modifiers::ignore(std::initializer_list<std::string_view> starts) {
  for (const std::string_view start : starts) {
    std::erase_if(words_, [&](std::string_view word) {
      return start.ends_with(':') ? word.starts_with(start) : word == start;
    });
  }
}

std::optional<PackedType> Modifiers::take_any_type() {
  for (auto word = words_.begin(); word != words_.end(); ++word) {
    if (const auto type = type_named(*word)) {
      words_.erase(word);
      return type;
    }
  }
  return std::nullopt;
}

PackedType Modifiers::take_type() {
  const auto type = take_any_type();
  if (!type) throw NotCovered();
  return *type;
}

u32 Modifiers::take_vector_length() {
  const auto vector = take_one({"v2", "v4", "v8"});
  return vector ? 2U << *vector : 1U;
}

}  // namespace lanewise::sim::ptx
