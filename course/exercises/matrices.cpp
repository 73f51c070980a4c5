#include "course/exercises/matrices.hpp"

#include "common/error.hpp"

namespace lanewise {
namespace {

std::string type_in(Api api, ElementType type) {
  const std::size_t bits = 8 * type.size;
  const bool is_signed = type.kind == ElementType::Kind::signed_integer;
  if (api == Api::cuda) return is_signed ? fmt::format("s{}", bits) : type.name();
  if (type.encoding == FloatEncoding::bfloat) return "bfloat16_t";
  return fmt::format("{}{}_t", type.is_float() ? "float" : is_signed ? "int" : "uint", bits);
}

}  // namespace

std::vector<MatrixShape> shapes_for(const Device& device, const MatrixTypes& types) {
  std::vector<MatrixShape> found = device.matrix_shapes;
  std::erase_if(found, [&](const MatrixShape& shape) {
    return shape.a != types.in || shape.b != types.in || shape.sum != types.sum;
  });
  std::ranges::stable_sort(found, std::greater{},
                           [](const MatrixShape& shape) { return shape.m * shape.n * shape.k; });
  return found;
}

void fail_without_matrices(const MatrixTypes& types, const std::string& shape) {
  throw Unsupported(
      "it needs cooperative matrices (VK_KHR_cooperative_matrix) of {}{} with {} sums, which this "
      "device lacks or this build's toolchain is too old for",
      shape.empty() ? "" : shape + " in ", types.in, types.sum);
}

MatrixShape largest_shape(const Device& device, const MatrixTypes& types, u64 side) {
  for (const MatrixShape& shape : shapes_for(device, types)) {
    if (side % shape.m == 0 && side % shape.n == 0 && side % shape.k == 0) return shape;
  }
  fail_without_matrices(types);
}

Defines matrix_defines(Api api, const MatrixShape& shape) {
  const MatrixTypes types{shape.a, shape.sum};
  const ElementType in = types.in_type();
  // PTX's integer sums are all signed, which changes no bit.
  const ElementType sum =
      api == Api::cuda && !in.is_float() ? ElementType::of<i32>() : types.sum_type();
  return {{"MM", std::to_string(shape.m)},
          {"MN", std::to_string(shape.n)},
          {"MK", std::to_string(shape.k)},
          {"IN", type_in(api, in)},
          {"SUM", type_in(api, sum)},
          {"IN_BYTES", std::to_string(in.size)},
          {"SUM_BYTES", std::to_string(sum.size)},
          {"IS_BF16", types.in == "bf16" ? "1" : "0"},
          {"SUM_IS_F32", types.sum == "f32" ? "1" : "0"}};
}

u64 bits_of(ElementType type, double value) {
  if (type.is_float()) return type.format().encode(value);
  return static_cast<u64>(static_cast<i64>(value)) & ~u64{0} >> (64 - 8 * type.size);
}

Fact same_bits_fact(const Observation& seen, std::string_view output) {
  return fact("same_bits", std::ranges::equal(seen.sides.front().output<u8>(output),
                                              seen.sides.back().output<u8>(output)));
}

std::vector<double> numbers_of(const Buffer& buffer) {
  std::vector<double> numbers(buffer.count);
  for (std::size_t i = 0; i < numbers.size(); ++i)
    numbers[i] = static_cast<double>(Element::at(buffer.type, *buffer.contents, i).value());
  return numbers;
}

}  // namespace lanewise
