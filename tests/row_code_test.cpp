// Each vector unit of this processor against `evaluate`, bit for bit.

#include "simulator/arithmetic/row_code.hpp"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <random>

namespace lanewise::sim {
namespace {

constexpr std::array kIntegerTypes{Scalar::u8, Scalar::u16, Scalar::u32, Scalar::u64,
                                   Scalar::i8, Scalar::i16, Scalar::i32, Scalar::i64};
constexpr std::array kArithmeticFloats{Scalar::f16, Scalar::bf16, Scalar::f32, Scalar::f64};
constexpr std::array kRoundings{Rounding::nearest_even, Rounding::toward_zero, Rounding::down,
                                Rounding::up, Rounding::nearest_away};

class SimRowCode : public testing::Test {
 protected:
  // In place, on that many rows of operands of these types. --gtest_repeat gives new ones.
  void check(Instruction instruction, const std::vector<Scalar>& operands, int rows = 4,
             const Access* access = nullptr) {
    const auto held_in = [](Scalar type) { return Register{bits_of(type) == 64 ? 3U : 2U}; };
    instruction.out = {held_in(instruction.op == Op::compare ? Scalar::u32 : instruction.type)};
    for (const Scalar type : operands) instruction.in.push_back(held_in(type));
    const bool is_in_place = instruction.out[0] == instruction.in[0];

    for (int round = 0; round < rows && !HasFailure(); ++round) {
      const std::array<Row, 3> in = rows_of(operands);
      Row expected{};
      RowCode code = row_code(instruction, kLongestRow, access);
      const bool has_run =
          run_lane_by_lane(expected.data(), in[0].data(), in[1].data(), in[2].data(), code);
      for (const VectorUnit* unit : vector_units()) {
        code = row_code(instruction, kLongestRow, access, *unit);
        if (code.run == run_lane_by_lane) continue;
        Row out = is_in_place ? in[0] : Row{};
        ASSERT_EQ(code(out.data(), (is_in_place ? out : in[0]).data(), in[1].data(), in[2].data()),
                  has_run);
        if (has_run && out != expected) report(*unit, instruction, in, out, expected);
      }
    }
  }

  void check_with_rules(Instruction instruction, const std::vector<Scalar>& operands) {
    for (const Rounding rounding : kRoundings) {
      for (const bool flushes : {false, true}) {
        instruction.rounding = rounding;
        instruction.flushes = flushes;
        check(instruction, operands, instruction.op == Op::convert ? 1 : 4);
      }
    }
  }

 private:
  static void report(const VectorUnit& unit, const Instruction& at, const std::array<Row, 3>& in,
                     const Row& out, const Row& expected) {
    const auto word =
        static_cast<std::size_t>(std::ranges::mismatch(out, expected).in1 - out.begin());
    const std::size_t lane = word / (at.out[0].is_wide() ? 2 : 1);
    std::string operands;
    for (std::size_t i = 0; i < at.in.size(); ++i) {
      operands += at.in[i].is_wide()
                      ? fmt::format(" {:x}{:08x}", in[i][2 * lane + 1], in[i][2 * lane])
                      : fmt::format(" {:x}", in[i][lane]);
    }
    ADD_FAILURE() << fmt::format(
        "{}: op {}, function {}, {} from {}, rounding {}, accuracy {}, flushes {}, saturates {}, "
        "on{} gives {:x} for {:x}",
        unit.name, static_cast<int>(at.op), static_cast<int>(at.get<Function>()),
        element_type_of(at.type).name(), element_type_of(at.from).name(),
        static_cast<int>(at.rounding), static_cast<int>(at.accuracy), at.flushes, at.saturates,
        operands, out[word], expected[word]);
  }

  std::array<Row, 3> rows_of(const std::vector<Scalar>& operands) {
    std::array<Row, 3> in{};
    for (std::size_t lane = 0; lane < kLongestRow; ++lane) {
      u64 bits = 0;
      for (std::size_t i = 0; i < operands.size(); ++i) {
        bits = operand_after(bits, operands[i]) & mask_of(operands[i]);
        const std::size_t words = bits_of(operands[i]) == 64 ? 2 : 1;
        std::memcpy(&in[i][lane * words], &bits, words * sizeof(u32));
      }
    }
    return in;
  }

  // Any bits, a neighbour of an edge or of the operand before, or an everyday number.
  u64 operand_after(u64 before, Scalar type) {
    const u64 step = random_() % 2 == 0 ? 0 : random_() % 5 - 2;
    const u64 sign = random_() % 2 * sign_bit_of(type);
    const u64 kind = random_() % 8;
    if (kind == 0) return random_();
    if (kind == 1) return (before ^ sign) + step;
    if (!is_float(type)) {
      const u64 size = kind < 4   ? u64{1} << random_() % 64
                       : kind < 6 ? random_() % 70
                                  : random_() >> random_() % 64;
      return (sign != 0 ? -size : size) + step;
    }
    const FloatFormat& format = format_of(type);
    const std::array edges{u64{0}, format.overflow(), format.quiet_nan(),
                           u64{1} << format.fraction_bits, from_double(type, 1)};
    if (kind == 2) return (edges[random_() % edges.size()] + step) ^ sign;
    // Few digits give ties, and these scales reach the ends of each format.
    const auto digits = static_cast<int>(1 + random_() % (kind == 3 ? 53 : 26));
    constexpr std::array kScales{0, 0, 0, 3, 6, 14, 30, 62, 126, -8, -15, -24, -64, -127, -148};
    const int scale = kScales[random_() % kScales.size()] + static_cast<int>(random_() % 5) - 2;
    const auto fraction = static_cast<double>(random_() >> (64 - digits));
    return from_double(type, std::ldexp(fraction, scale - digits + 1)) | sign;
  }

  static inline std::mt19937_64 random_;
};

TEST_F(SimRowCode, CommonComputationsHaveVectorCode) {
  const Register row{2};
  for (const VectorUnit* unit : vector_units().first(vector_units().size() - 1)) {
    for (const Scalar type : {Scalar::i16, Scalar::u32, Scalar::f16, Scalar::bf16, Scalar::f32}) {
      for (const Op op : {Op::add, Op::multiply, Op::divide, Op::maximum, Op::compare, Op::convert,
                          is_float(type) ? Op::function : Op::shift_right}) {
        const Instruction instruction{op, type, {row}, {row}};
        EXPECT_NE(row_code(instruction, kRowLanes, nullptr, *unit).run, &run_lane_by_lane)
            << unit->name << ", op " << static_cast<int>(op);
      }
    }
  }
}

TEST_F(SimRowCode, Integers) {
  for (const Scalar type : kIntegerTypes) {
    for (const Op op :
         {Op::add, Op::subtract, Op::multiply, Op::multiply_high, Op::divide, Op::remainder,
          Op::minimum, Op::maximum, Op::bit_and, Op::bit_or, Op::bit_xor})
      check({op, type}, {type, type}, 8);
    for (const Op op : {Op::add, Op::subtract})
      check({.op = op, .type = type, .saturates = true}, {type, type});
    for (const Op op : {Op::shift_left, Op::shift_right}) check({op, type}, {type, Scalar::u32}, 8);
    for (const Op op : {Op::copy, Op::count_ones, Op::count_leading_zeros, Op::reverse_bits})
      check({op, type}, {type});
    check({Op::select, type}, {Scalar::u32, type, type});
    check({Op::undefined_if, type}, {type, Scalar::u32, type}, 1);
  }
  for (const Access& access : {Access{.stride = 12}, Access{.region = 0, .stride = 4, .count = 40}})
    check({Op::offset_of, Scalar::u64}, {Scalar::u64, Scalar::u32}, 4, &access);
}

TEST_F(SimRowCode, Comparisons) {
  for (Scalar type{}; type <= Scalar::e5m2;
       type = static_cast<Scalar>(static_cast<int>(type) + 1)) {
    for (u32 outcomes = 1; outcomes < 15; ++outcomes) {
      for (const bool flushes : {false, true}) {
        check(
            {.op = Op::compare, .type = type, .immediate = Outcomes{outcomes}, .flushes = flushes},
            {type, type}, 1);
      }
    }
  }
}

TEST_F(SimRowCode, FloatArithmetic) {
  for (const Scalar type : kArithmeticFloats) {
    for (const Op op : {Op::add, Op::subtract, Op::multiply, Op::divide, Op::minimum, Op::maximum})
      check_with_rules({op, type}, {type, type});
    for (const Op op : {Op::square_root, Op::round_to_whole}) check_with_rules({op, type}, {type});
    check_with_rules({Op::fma, type}, {type, type, type});
  }
}

TEST_F(SimRowCode, Conversions) {
  constexpr int kTypes = static_cast<int>(Scalar::e5m2) + 1;
  for (int pair = 0; pair < kTypes * kTypes; ++pair) {
    const auto from = static_cast<Scalar>(pair / kTypes);
    for (const bool saturates : {false, true}) {
      check_with_rules({.op = Op::convert,
                        .type = static_cast<Scalar>(pair % kTypes),
                        .from = from,
                        .saturates = saturates},
                       {from});
    }
  }
}

TEST_F(SimRowCode, FunctionsAndApproximations) {
  std::vector<Instruction> all{{Op::divide}, {Op::square_root}};
  for (int function = 0; function <= static_cast<int>(Function::tanh); ++function)
    all.push_back({.op = Op::function, .immediate = static_cast<Function>(function)});
  for (Instruction instruction : all) {
    for (int choice = 0; choice < 3 * 4 * 2 * 2; ++choice) {
      const Scalar type = instruction.type = kArithmeticFloats.at(choice / 16);
      instruction.accuracy = static_cast<Accuracy>(choice / 4 % 4);
      instruction.flushes = choice / 2 % 2 == 1;
      instruction.errs_other_way = choice % 2 == 1;
      check(instruction, {type, type});
    }
  }
}

}  // namespace
}  // namespace lanewise::sim
