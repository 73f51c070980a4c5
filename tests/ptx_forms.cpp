#include "tests/ptx_forms.hpp"

#include <cmath>

#include "common/data/random.hpp"
#include "common/text.hpp"
#include "simulator/program/scalar.hpp"

namespace lanewise::test {
namespace {

using Type = sim::Scalar;

constexpr std::string_view kKinds = "fdxyXYkijKIJncwW";
constexpr std::size_t kColumns = 3;
constexpr u64 kThreadsOfABlock = 64;

u32 bits_of_kind(char kind) {
  const auto is_among = [&](std::string_view kinds) {
    return kinds.find(kind) != std::string::npos;
  };
  return is_among("djJ") ? 64 : is_among("xykK") ? 16 : 32;
}

// Where rounding, overflow and conversions to other types change their ways.
std::vector<u64> float_edges(Type type) {
  const FloatFormat& format = sim::format_of(type);
  const u64 normal = u64{1} << format.fraction_bits;
  const u64 one = sim::from_double(type, 1);
  std::vector<u64> edges{0,
                         1,
                         normal / 2,
                         normal - 1,
                         normal,
                         normal + 1,
                         one - 1,
                         one,
                         one + 1,
                         format.largest(),
                         format.overflow(),
                         format.overflow() + 1,
                         format.overflow() + normal / 2 + 2,
                         format.sign_bit() - 1};
  for (const double value : {0.5, 1.5, 2.5, 3.0, 127.5, 255.5, 464.0, 65520.0, 0x1p-25, 0x1p-127,
                             0x1p23, 0x1p31, 0x1p32, 0x1p63, 0x1p64, 0x1p127})
    edges.push_back(sim::from_double(type, value, {}, true));
  for (const u64 edge : std::vector(edges)) edges.push_back(edge | format.sign_bit());
  return edges;
}

std::vector<u64> integer_edges(u32 bits) {
  std::vector<u64> edges{0, 1, 2, 3};
  for (const u32 bit : {5, 7, 8, 15, 16, 23, 24, 31, 32, 63}) {
    if (bit < bits)
      edges.insert(edges.end(), {(u64{1} << bit) - 1, u64{1} << bit, (u64{1} << bit) + 1});
  }
  for (const u64 edge : std::vector(edges)) edges.push_back((0 - edge) & low_mask(bits));
  return edges;
}

// The first rows cross every edge in column 0 with every edge in column 1. The rest are random.
u64 among(const std::vector<u64>& edges, std::size_t column, const Draw& draw, u64 otherwise) {
  const std::size_t row = draw.index;
  if (row >= edges.size() * edges.size()) return otherwise;
  return edges[(column == 0 ? row : column == 1 ? row / edges.size() : draw.word()) % edges.size()];
}

u64 float_operand(Type type, std::size_t column, const Draw& draw) {
  static const std::map<Type, std::vector<u64>> kEdges{{Type::f16, float_edges(Type::f16)},
                                                       {Type::bf16, float_edges(Type::bf16)},
                                                       {Type::f32, float_edges(Type::f32)},
                                                       {Type::f64, float_edges(Type::f64)}};
  // Any bits; or numbers of like size, whose sums round; or short ones, whose results tie.
  const auto whole =
      static_cast<double>(static_cast<i64>(draw.bits) >> (draw.index % 3 == 1 ? 11 : 51));
  const u64 ordinary = sim::from_double(
      type, std::ldexp(whole, static_cast<int>(draw.bits % 16) - (draw.index % 3 == 1 ? 58 : 14)));
  return among(kEdges.at(type), column, draw,
               draw.index % 3 == 0 ? draw.bits & sim::mask_of(type) : ordinary);
}

u64 operand(char kind, std::size_t column, std::size_t row) {
  static const std::map<u32, std::vector<u64>> kEdges{
      {16, integer_edges(16)}, {32, integer_edges(32)}, {64, integer_edges(64)}};
  const RandomStream random(column, std::string(1, kind));
  const Draw draw = random[row];
  const auto two_of = [&](Type type) {
    return float_operand(type, column, draw) |
           float_operand(type, column, random[kOperandRows - 1 - row]) << 16;
  };
  const auto small = [&](int shift) { return static_cast<double>(draw.bits >> shift & 15) - 7; };
  switch (kind) {
    case 'f': return float_operand(Type::f32, column, draw);
    case 'd': return float_operand(Type::f64, column, draw);
    case 'x': return float_operand(Type::f16, column, draw);
    case 'y': return float_operand(Type::bf16, column, draw);
    case 'X': return two_of(Type::f16);
    case 'Y': return two_of(Type::bf16);
    case 'w': return sim::from_double(Type::f32, small(0));
    case 'W':
      return sim::from_double(Type::f16, small(0)) | sim::from_double(Type::f16, small(8)) << 16;
    // In every fourth warp the lanes agree, which votes and matches tell apart.
    case 'n':
    case 'c': return random[row / 32 % 4 == 0 ? row / 32 : row].integer(0, kind == 'n' ? 70 : 1);
    default: break;
  }
  const u32 bits = bits_of_kind(kind);
  const u64 any = static_cast<u64>(static_cast<i64>(draw.bits) >> (row % 2 * draw.bits % 64));
  const u64 value = among(kEdges.at(bits), column, draw, any & low_mask(bits));
  return std::isupper(kind) != 0 ? std::max<u64>(value, 1) : value;
}

Data all_operands() {
  std::vector<u64> values;
  for (std::size_t list = 0; list < kKinds.size() * kColumns; ++list) {
    for (std::size_t row = 0; row < kOperandRows; ++row)
      values.push_back(operand(kKinds[list / kColumns], list % kColumns, row));
  }
  return data_of(values);
}

std::string name_of(std::size_t list) {
  return fmt::format("{}{}", kKinds[list / kColumns], list % kColumns + 1);
}

bool reads(const std::string& form, std::size_t list) {
  const std::string name = name_of(list);
  for (std::size_t at = form.find(name); at != std::string::npos; at = form.find(name, at + 1)) {
    if (std::isdigit(form[at + 2]) == 0 && std::isalnum(form[at - 1]) == 0) return true;
  }
  return false;
}

std::vector<std::string> expanded(const std::string& line) {
  const std::size_t open = line.find('<');
  if (open == std::string::npos) return {line};
  const std::size_t close = line.find('>', open);
  std::vector<std::string> forms;
  for (const std::string& word : split(line.substr(open + 1, close - open - 1), '|')) {
    for (const std::string& rest : expanded(line.substr(close + 1)))
      forms.push_back(fmt::format("{}{}{}", line.substr(0, open), word, rest));
  }
  return forms;
}

constexpr const char* kPtxOpening = R"(.version 8.1
.target sm_90
.address_size 64
.visible .entry forms(.param .u64 operands, .param .u64 results) {
.reg .b16 h; .reg .b32 r, s, m<4>; .reg .b64 l, g, from, part; .reg .pred p, q;
.shared .align 4 .b32 words[64];
mov.u32 r, %tid.x; mov.u32 s, words; mad.lo.u32 s, r, 4, s;
cvt.u64.u32 l, r; mov.u32 r, %ctaid.x; mad.wide.u32 l, r, 64, l;
ld.param.u64 from, [operands]; mad.lo.u64 from, l, 8, from;
ld.param.u64 g, [results]; mad.lo.u64 g, l, 8, g;
)";

constexpr const char* kEachForm =
    R"(mov.b16 h, 0; mov.b32 r, 0; mov.b64 l, 0; mov.pred p, 0; mov.pred q, 0;
mov.b32 m0, 0; mov.b32 m1, 0; mov.b32 m2, 0; mov.b32 m3, 0;
{};
mad.wide.u32 l, m0, 0x9e3779b1, l; mad.wide.u32 l, m1, 0x85ebca6b, l;
mad.wide.u32 l, m2, 0xc2b2ae35, l; mad.wide.u32 l, m3, 0x27d4eb2f, l;
cvt.u64.u32 part, r; xor.b64 l, l, part; cvt.u64.u16 part, h; xor.b64 l, l, part;
selp.b64 part, 0x100000000, 0, p; xor.b64 l, l, part; selp.b64 part, 0x200000000, 0, q; xor.b64 l, l, part;
st.global.u64 [g], l; add.u64 g, g, {};
)";

std::string load_of(std::size_t list) {
  const std::size_t offset = list * kOperandRows * sizeof(u64);
  if (kKinds[list / kColumns] == 'c')
    return fmt::format(".reg .pred {0}; ld.global.u32 r, [from+{1}]; setp.ne.u32 {0}, r, 0;\n",
                       name_of(list), offset);
  return fmt::format(".reg .b{2} {0}; ld.global.b{2} {0}, [from+{1}];\n", name_of(list), offset,
                     bits_of_kind(kKinds[list / kColumns]));
}

}  // namespace

OneLaunch PtxLine::launch() const {
  static const Data kOperands = all_operands();
  std::string ptx = kPtxOpening;
  for (std::size_t list = 0; list < kKinds.size() * kColumns; ++list) {
    if (reads(join(forms), list)) ptx += load_of(list);
  }
  for (const std::string& form : forms)
    ptx += fmt::format(kEachForm, form, kOperandRows * sizeof(u64));
  return {
      Api::cuda,
      {.source = {"forms.ptx", ptx + "ret;\n}\n"}, .entry = "forms", .compiler = Compiler::none},
      {kOperandRows / kThreadsOfABlock},
      {kThreadsOfABlock},
      kOperands,
      forms.size() * kOperandRows * sizeof(u64)};
}

std::vector<PtxLine> ptx_lines() {
  std::vector<PtxLine> lines;
  for (const std::string& text : split(read_text("tests/ptx/forms.txt"), '\n')) {
    if (text.empty() || text.starts_with('#')) continue;
    const bool is_approximate = text.starts_with('~');
    const std::string rest = text.substr(is_approximate ? 1 : 0);
    lines.push_back({rest, expanded(rest), is_approximate});
    for (std::string& form : lines.back().forms) std::ranges::replace(form, '/', '|');
  }
  return lines;
}

std::string operands_of(const std::string& form, std::size_t row) {
  std::vector<std::string> parts;
  for (std::size_t list = 0; list < kKinds.size() * kColumns; ++list) {
    if (reads(form, list))
      parts.push_back(fmt::format("{}={:#x}", name_of(list),
                                  operand(kKinds[list / kColumns], list % kColumns, row)));
  }
  return join(parts, " ");
}

}  // namespace lanewise::test
