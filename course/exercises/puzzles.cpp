// Each puzzle's data, its right answer and its limits. Its sources and text are in course/puzzles.

#include <algorithm>
#include <cmath>
#include <numeric>

#include "course/exercises/catalog.hpp"

namespace lanewise::exercises::puzzles {
namespace {

// Small numbers, so that a student can check an answer by eye.
class Board {
 public:
  Board(PlanBuilder& builder, std::string file) : plan(builder), file_(std::move(file)) {}

  std::span<const i32> input(const std::string& name, u32 count, i64 low = 1, i64 high = 9) {
    pass(name);
    return plan.input<i32>(name, count, random_integers(low, high));
  }

  template <class T = i32>
  void output(const std::string& name, u32 count, const auto& element, u32 columns = 8) {
    const std::span<T> right = plan.output<T>(name, count);
    for (u32 i = 0; i < count; ++i) right[i] = static_cast<T>(element(i));
    show(name, columns);
  }

  void counters(const std::string& name, u32 count, const auto& element) {
    plan.input<i32>(name, count, [](Draw) { return 0; });
    const std::span<i32> right = plan.overwritten<i32>(name);
    for (u32 i = 0; i < count; ++i) right[i] = static_cast<i32>(element(i));
    show(name, count);
  }

  void launch(Dim3 grid, Dim3 block, const std::vector<u32>& sizes, Costs limits) {
    for (const u32 size : sizes) arguments_.emplace_back(size);
    const auto side = [&](const char* extension) {
      return Launch{embedded_code(file_ + extension, "puzzle", {}), grid, block, arguments_};
    };
    plan.launch({side(".cu"), side(".comp")});
    plan.limits(std::move(limits));
  }

  // For a puzzle in which each warp works alone. `element` is given its warp's inputs and its lane.
  void within_warps(i64 low, i64 high, const auto& element) {
    constexpr u32 kBlock = 128;
    const auto x = input("x", kBlock, low, high);
    const u32 width = plan.width();
    output("y", kBlock, [&](u32 i) { return element(x.subspan(i - i % width, width), i % width); });
    plan.buffer("y").width_dependent = true;
    launch({1}, {kBlock}, {}, {{"reads", 1}, {"writes", 1}, {"shared_writes", 0}});
  }

  void pass(const std::string& buffer) { arguments_.emplace_back(buffer.c_str()); }

  PlanBuilder& plan;

 private:
  void show(const std::string& name, u32 columns) {
    plan.buffer(name).shown_columns = columns;
    pass(name);
  }

  std::string file_;
  std::vector<Argument> arguments_;
};

i32 total_of(std::span<const i32> values) {
  return std::accumulate(values.begin(), values.end(), 0);
}

auto positives_in(std::span<const i32> values) {
  return std::ranges::count_if(values, [](i32 value) { return value > 0; });
}

void product(Board& board, u32 n) {
  const auto a = board.input("a", n * n, 0, 4);
  const auto b = board.input("b", n * n, 0, 4);
  const auto element = [&](u32 i) {
    i32 sum = 0;
    for (u32 k = 0; k < n; ++k) sum += a[i - i % n + k] * b[k * n + i % n];
    return sum;
  };
  board.output("c", n * n, element, n);
}

void softmax(Board& board) {
  constexpr u32 kRow = 32;
  constexpr u32 kRows = 2;
  const auto x = board.plan.input<float>("x", std::size_t{kRows} * kRow, random_reals(97, 103));
  board.pass("x");
  const auto share = [&](u32 i) {
    double sum = 0;
    for (const float other : x.subspan(i - i % kRow, kRow)) sum += std::exp(double{other - x[i]});
    return 1 / sum;
  };
  board.output<float>("y", kRows * kRow, share, 4);
  board.plan.buffer("y").rule = {WithinTolerance{1e-4, 0}, "exp and the sum are rounded"};
  board.launch({kRows}, {kRow}, {}, {{"reads", 1}, {"writes", 1}, {"shared_reads", 26}});
}

struct Puzzle {
  const char* name;
  const char* summary;
  void (*set)(Board&);
};

std::vector<Puzzle> of_threads() {
  return {{"map", "A thread for each element",
           [](Board& board) {
             const auto x = board.input("x", 8);
             board.output("y", 8, [&](u32 i) { return 3 * x[i]; });
             board.launch({1}, {8}, {}, {{"writes", 1}});
           }},
          {"guard", "More threads than elements",
           [](Board& board) {
             const auto x = board.input("x", 5);
             board.output("y", 5, [&](u32 i) { return x[i] * x[i]; });
             board.launch({1}, {8}, {5}, {{"writes", 1}});
           }},
          {"blocks", "Several blocks",
           [](Board& board) {
             const auto a = board.input("a", 20);
             const auto b = board.input("b", 20);
             board.output("c", 20, [&](u32 i) { return a[i] + b[i]; });
             board.launch({3}, {8}, {20}, {{"writes", 1}});
           }},
          {"table", "Two dimensions",
           [](Board& board) {
             const auto a = board.input("a", 5);
             const auto b = board.input("b", 6);
             const auto element = [&](u32 i) { return a[i / 6] * b[i % 6]; };
             board.output("table", 30, element, 6);
             board.launch({2, 2}, {4, 4}, {5, 6}, {{"writes", 1}});
           }},
          {"stride", "Fewer threads than elements",
           [](Board& board) {
             const auto x = board.input("x", 40);
             board.output("y", 40, [&](u32 i) { return -x[i]; });
             board.launch({2}, {8}, {40}, {{"writes", 3}});
           }},
          {"coalesce", "Neighbours read neighbours", [](Board& board) {
             const auto x = board.input("x", 256);
             board.output("y", 256, [&](u32 i) { return x[i] + 1; });
             board.launch({1}, {32}, {}, {{"sectors", 64}});
           }}};
}

std::vector<Puzzle> of_blocks() {
  return {{"shared", "Shared memory and a barrier",
           [](Board& board) {
             const auto x = board.input("x", 128);
             board.output("y", 128, [&](u32 i) { return x[i] - x[i ^ 63]; });
             board.launch({2}, {64}, {}, {{"reads", 1}, {"writes", 1}});
           }},
          {"stencil", "A tile with a halo",
           [](Board& board) {
             const auto x = board.input("x", 50);
             board.output("y", 48, [&](u32 i) { return total_of(x.subspan(i, 3)); });
             board.launch({3}, {16}, {}, {{"reads", 2}, {"writes", 1}});
           }},
          {"tree", "A block's sum in six steps",
           [](Board& board) {
             const auto x = board.input("x", 256);
             board.output("sums", 4,
                          [&](std::size_t b) { return total_of(x.subspan(64 * b, 64)); });
             board.launch({4}, {64}, {}, {{"reads", 1}, {"shared_reads", 14}, {"atomics", 0}});
           }},
          {"atomic", "One counter for all blocks",
           [](Board& board) {
             const auto x = board.input("x", 100, -9, 9);
             board.counters("total", 1, [&](u32) { return positives_in(x); });
             board.launch({4}, {32}, {100}, {{"reads", 1}});
           }},
          {"histogram", "Count in the block first", [](Board& board) {
             const auto x = board.input("x", 256, 0, 7);
             board.counters("bins", 8,
                            [&](u32 v) { return std::ranges::count(x, static_cast<i32>(v)); });
             board.launch({4}, {64}, {}, {{"reads", 1}, {"atomics", 32}});
           }}};
}

std::vector<Puzzle> of_warps() {
  using Warp = std::span<const i32>;
  return {{"shuffle", "Read another lane's variable",
           [](Board& board) {
             board.within_warps(
                 1, 9, [](Warp x, u32 lane) { return x[lane] - x[(lane + 1) % x.size()]; });
           }},
          {"butterfly", "A warp's largest, in every lane",
           [](Board& board) {
             board.within_warps(-999, 99, [](Warp x, u32) { return std::ranges::max(x); });
           }},
          {"ballot", "Count a warp's votes", [](Board& board) {
             board.within_warps(-9, 9,
                                [](Warp x, u32 lane) { return positives_in(x.first(lane)); });
           }}};
}

std::vector<Puzzle> of_algorithms() {
  return {{"scan", "Running totals",
           [](Board& board) {
             const auto x = board.input("x", 64);
             board.output("y", 64, [&](u32 i) { return total_of(x.first(i + 1)); });
             board.launch({1}, {64}, {}, {{"reads", 1}, {"writes", 1}, {"shared_reads", 20}});
           }},
          {"transpose", "Turn a tile in shared memory",
           [](Board& board) {
             const auto x = board.input("x", 256, 10, 99);
             board.output("y", 256, [&](u32 i) { return x[i % 16 * 16 + i / 16]; });
             board.launch({2, 2}, {8, 8}, {}, {{"sectors", 64}});
           }},
          {"banks", "Avoid bank conflicts",
           [](Board& board) {
             const auto x = board.input("x", 1024);
             board.output("sums", 32,
                          [&](std::size_t t) { return total_of(x.subspan(32 * t, 32)); });
             board.launch({1}, {32}, {}, {{"sectors", 132}, {"bank_conflicts", 0}});
           }},
          {"matmul", "A matrix product",
           [](Board& board) {
             product(board, 6);
             board.launch({2, 2}, {4, 4}, {6}, {{"reads", 12}, {"writes", 1}});
           }},
          {"tiles", "A product in tiles",
           [](Board& board) {
             product(board, 8);
             board.launch({2, 2}, {4, 4}, {}, {{"reads", 4}, {"writes", 1}});
           }},
          {"softmax", "Two reductions, and floats that overflow", softmax}};
}

}  // namespace

std::vector<Exercise> exercises() {
  std::vector<Exercise> all;
  for (const auto table : {of_threads, of_blocks, of_warps, of_algorithms}) {
    for (const Puzzle& puzzle : table()) {
      const auto plan = [puzzle](PlanBuilder& builder) {
        Board board(builder, std::string("course/puzzles/") + puzzle.name);
        puzzle.set(board);
      };
      all.push_back(
          {.name = std::string("puzzle-") + puzzle.name,
           .summary = puzzle.summary,
           .variants = {{.name = "solution", .summary = "With the code filled in", .plan = plan}},
           .runs_by_default = false,
           .family = Family::puzzle});
    }
  }
  return all;
}

}  // namespace lanewise::exercises::puzzles
