#include "course/exercises/gemm/operands.hpp"

#include <atomic>
#include <cmath>
#include <numeric>

#include "common/io/host_memory.hpp"
#include "course/exercises/float_sums.hpp"

namespace lanewise::exercises::gemm {
namespace {

// The different rows of a, or columns of b, and which of them each of its own is.
struct Lines {
  std::size_t count = 0;
  std::vector<u32> bits;
  std::vector<float> numbers;
  std::vector<u32> picks;
};

// In each product one factor is as wide as exactness allows, and the two take turns at that. So a
// side that drops an operand's low bits, as TF32 does, is found out.
double draw_element(ElementType type, Values values, std::size_t k, bool is_wide, Draw draw) {
  if (!type.is_float()) return static_cast<double>(draw.integer(-128, 127));
  if (values == Values::dense) return draw.real(-1, 1);
  const i64 room = kExactInFloat / static_cast<i64>(k);
  const i64 wide = std::min(i64{2} << type.format().fraction_bits, room);
  const i64 largest = is_wide ? wide : std::min(wide, room / wide);
  return static_cast<double>(draw.integer(-largest, largest));
}

Lines draw_lines(const PlanBuilder& plan, ElementType type, Values values, bool of_a) {
  constexpr std::size_t kMostLines = 251;
  const std::size_t k = plan.number("k");
  const RandomStream elements = plan.random(of_a ? "a" : "b");
  const RandomStream picks = plan.random(of_a ? "rows" : "columns");
  Lines lines{.picks = std::vector<u32>(plan.number(of_a ? "m" : "n"))};
  lines.count = std::min(lines.picks.size(), kMostLines);
  for (std::size_t i = 0; i < lines.picks.size(); ++i)
    lines.picks[i] = static_cast<u32>(i < lines.count ? i : picks[i].word() % lines.count);
  lines.bits.resize(lines.count * k);
  lines.numbers.resize(lines.bits.size());
  parallel_ranges(lines.bits.size(), 4096, [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) {
      const bool is_wide = (i % k % 2 == 0) == of_a;
      const Element element{type,
                            bits_of(type, draw_element(type, values, k, is_wide, elements[i]))};
      lines.bits[i] = static_cast<u32>(element.bits);
      lines.numbers[i] = static_cast<float>(element.value());
    }
  });
  return lines;
}

// The product of each different row with each different column.
struct Products {
  std::vector<u32> row_picks;
  std::vector<u32> column_picks;
  std::size_t columns = 0;
  std::vector<double> sums;

  [[nodiscard]] std::size_t place_of(std::size_t index) const {
    return row_picks[index / column_picks.size()] * columns +
           column_picks[index % column_picks.size()];
  }
};

Products multiply(const Lines& rows, const Lines& columns, std::size_t k) {
  Products products{rows.picks, columns.picks, columns.count,
                    std::vector<double>(rows.count * columns.count)};
  parallel_ranges(products.sums.size(), 1024, [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) {
      const auto row = std::span(rows.numbers).subspan(i / columns.count * k, k);
      const auto column = std::span(columns.numbers).subspan(i % columns.count * k, k);
      products.sums[i] = std::transform_reduce(row.begin(), row.end(), column.begin(), 0.0,
                                               std::plus{}, std::multiplies<double>{});
    }
  });
  return products;
}

double longest_norm(const Lines& lines, std::size_t k) {
  double squares = 0;
  for (std::size_t line = 0; line < lines.count; ++line) {
    const auto own = std::span(lines.numbers).subspan(line * k, k);
    squares = std::max(squares, std::inner_product(own.begin(), own.end(), own.begin(), 0.0));
  }
  return std::sqrt(squares);
}

// An invariant and not a tolerance, so that no reference of n squared elements is needed, and every
// core checks.
Invariant within(double bound, Products products) {
  return {fmt::format("within {:.3g} of the exact product", bound),
          [bound, exact = std::move(products)](std::span<const std::byte> bytes) {
            const auto c = view_as<float>(bytes);
            std::atomic<std::size_t> first = c.size();
            parallel_for(c.size(), [&](std::size_t i) {
              if (std::fabs(c[i] - exact.sums[exact.place_of(i)]) <= bound) return;
              for (std::size_t seen = first; i < seen && !first.compare_exchange_weak(seen, i);) {
              }
            });
            if (first == c.size()) return std::optional<Violation>();
            return std::optional(Violation{first, fmt::format("is {}, not {:.7g}", c[first],
                                                              exact.sums[exact.place_of(first)])});
          }};
}

// Some of a library's kernels take b only by columns. It is given that too, untimed.
Buffer transposed_b(const Buffer& b, const Lines& columns) {
  const std::size_t k = b.shape[0];
  Bytes bytes = allocate_bytes(b.bytes());
  parallel_for(b.count, [&](std::size_t i) {
    std::memcpy(&bytes[i * b.type.size], &columns.bits[columns.picks[i / k] * k + i % k],
                b.type.size);
  });
  return {.name = "b_by_columns",
          .type = b.type,
          .count = b.count,
          .contents = std::make_shared<Bytes>(std::move(bytes)),
          .shape = {b.shape[1], k}};
}

}  // namespace

void add_operands(PlanBuilder& plan, const MatrixTypes& types, Values values) {
  const std::size_t m = plan.number("m");
  const std::size_t n = plan.number("n");
  const std::size_t k = plan.number("k");
  const ElementType type = types.in_type();
  const Lines rows = draw_lines(plan, type, values, true);
  const Lines columns = draw_lines(plan, type, values, false);
  add_matrix(plan, "a", type, {m, k},
             [&](Draw draw) { return rows.bits[rows.picks[draw.index / k] * k + draw.index % k]; });
  add_matrix(plan, "b", type, {k, n}, [&](Draw draw) {
    return columns.bits[columns.picks[draw.index % n] * k + draw.index / n];
  });

  Products products = multiply(rows, columns, k);
  if (values == Values::exact) {
    std::vector<u64> bits;
    bits.reserve(products.sums.size());
    for (const double sum : products.sums) bits.push_back(bits_of(types.sum_type(), sum));
    add_product(plan, "c", types.sum_type(), {m, n},
                [&](Draw draw) { return bits[products.place_of(draw.index)]; });
  } else {
    // Matrix units truncate, so each of the k additions may lose 2^-23 of the terms' magnitude.
    const double bound =
        static_cast<double>(k + 1) * 0x1p-23 * longest_norm(rows, k) * longest_norm(columns, k);
    plan.unpredictable_output<float>(
        "c", m * n, within(bound, std::move(products)),
        "the dense values that are timed round, unlike those that are checked first");
    plan.buffer("c").shape = {m, n};
  }
  if (m * n * k == 0) return;
  plan.baseline(LibraryJob::matrix_product, {"a", "b", "c"})
      .buffers.push_back(transposed_b(plan.buffer("b"), columns));
}

}  // namespace lanewise::exercises::gemm
