// Expressions and manifests, up to the plan. No device is needed.

#include <rapidcheck.h>

#include <cmath>
#include <set>

#include "common/io/npy.hpp"
#include "common/run/run_case.hpp"
#include "course/selection/selection.hpp"
#include "tests/support.hpp"
#include "verify/pair/expression.hpp"

#ifdef LANEWISE_HAS_CUDA
#include "cuda/frontend/arguments.hpp"
#include "cuda/frontend/compiler.hpp"
#include "cuda/frontend/objects.hpp"
#endif

namespace lanewise::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

// The value, or the refusal.
std::string evaluated(const std::string& text, const Settings& scope = {{"n", 10}}) {
  try {
    return literal(Expression(text, "here").evaluate(scope));
  } catch (const InputError& error) {
    return error.what();
  }
}

TEST(Expression, FollowsC) {
  for (const auto& [text, value] :
       std::vector<std::pair<std::string, std::string>>{{"1 + 2 * 3", "7"},
                                                        {"(1 + 2) * 3", "9"},
                                                        {"10 - 3 - 2", "5"},
                                                        {"-7 / 2", "-3"},
                                                        {"-7 % 2", "-1"},
                                                        {"7 / 2.0", "3.5"},
                                                        {"1 << 2 + 1", "8"},
                                                        {"0x10", "16"},
                                                        {"ceil_div(n, 3)", "4"},
                                                        {"ceil_div(-7, 2)", "-3"},
                                                        {"min(n, 3, 4)", "3"},
                                                        {"max(n, 2.5)", "10.0"},
                                                        {"1e-5", "1e-05"},
                                                        {"-0.0", "-0.0"},
                                                        {"-inf", "-inf"}}) {
    EXPECT_EQ(evaluated(text), value) << text;
  }
}

TEST(Expression, RefusesWithTheCause) {
  for (const auto& [text, cause] : std::vector<std::pair<std::string, std::string>>{
           {"n / (n - 10)", "divides by zero"},
           {"n % 0", "divides by zero"},
           {"ceil_div(n, 0)", "divides by zero"},
           {"1.0 / 0", "divides by zero"},
           {"1 << 63", "overflows"},
           {"1 << -1", "overflows"},
           {"1e308 * 10", "overflows"},
           {"(-9223372036854775807 - 1) / -1", "overflows"},
           {"1.5 << 1", "shifts a float"},
           {"99999999999999999999", "out of range"},
           {"", "at its end"},
           {"n n", "an operator"},
           {"2^10", "an operator"},
           {"(n", "')'"},
           {"sqrt(n)", "there are ceil_div"},
           {std::string(40, '(') + "1", "more than 32 deep"},
           {std::string(1001, '1'), "over 1000 characters"}}) {
    EXPECT_THAT(evaluated(text), AllOf(HasSubstr("here: "), HasSubstr(cause)));
  }
}

TEST(Expression, IsExactOrRefuses) {
  EXPECT_TRUE(rc::check([](i64 a, i64 b, i32 c) {
    const long double sum = static_cast<long double>(a) + b;
    const long double exact = sum * c;
    const bool fits = std::fabs(sum) < 0x1p63L && std::fabs(exact) < 0x1p63L;
    const std::string got = evaluated("(a + b) * c", {{"a", a}, {"b", b}, {"c", c}});
    if (fits) RC_ASSERT(got == std::to_string(static_cast<i64>(exact)));
    if (!fits) RC_ASSERT(got.find("overflows") != std::string::npos);
  }));
}

TEST(Expression, ReadsBackWhatAnyTextEvaluatesTo) {
  const std::vector<std::string> tokens{"n",
                                        "7",
                                        "0",
                                        ".5",
                                        "e9",
                                        "+",
                                        "-",
                                        "*",
                                        "/",
                                        "%",
                                        "<<",
                                        "(",
                                        ")",
                                        ",",
                                        "min(",
                                        "ceil_div(",
                                        "4611686018427387904"};
  EXPECT_TRUE(rc::check([&] {
    std::string text;
    for (int left = *rc::gen::inRange(1, 8); left > 0; --left) text += *rc::gen::elementOf(tokens);
    const std::string value = evaluated(text);
    RC_ASSERT(value.starts_with("here: ") || evaluated(value) == value);
  }));
}

TEST(Npy, ADamagedFileIsRefusedOrWhole) {
  const std::string file = read_text("tests/pairs/block-sum/sums.npy");
  EXPECT_TRUE(rc::check([&](char byte, bool cut) {
    std::string damaged = file;
    const auto at = *rc::gen::resize(100, rc::gen::inRange<std::size_t>(0, 128));
    damaged[at] = byte;
    if (cut) damaged.resize(3 * at);
    const auto bytes = std::as_bytes(std::span(damaged));
    try {
      const Array array = decode_npy({bytes.begin(), bytes.end()});
      RC_ASSERT(!cut && array.shape == Shape{79} && array.count() == 79U);
    } catch (const InputError& error) {
      RC_ASSERT(std::string(error.what()).find("; ") != std::string::npos);  // It has a next step.
    }
  }));
}

class Manifests : public testing::Test {
 protected:
  // The stored skips-last pair, with one piece of its manifest replaced.
  std::vector<Case> cases(const std::string& old, const std::string& replacement,
                          SelectionOptions options = {}) {
    std::filesystem::copy("tests/pairs", folder.path(),
                          std::filesystem::copy_options::recursive |
                              std::filesystem::copy_options::overwrite_existing);
    std::string text = read_text(folder / "skips-last/pair.toml");
    write_text(folder / "skips-last/pair.toml",
               text.replace(text.find(old), old.size(), replacement));
    options.what = {folder / "skips-last"};
    return Selection(options).cases(nominal_device());
  }

  Plan plan(const std::string& old, const std::string& replacement, SelectionOptions options = {}) {
    return plan_case(cases(old, replacement, std::move(options)).at(0), nominal_device());
  }

  template <class T>
  std::vector<T> filled(const std::string& lines) {
    const std::string old = "type = \"f32\"\ncount = \"n\"\nfill = \"random\"\nrange = [-1.0, 1.0]";
    return values_of<T>(plan(old, "count = \"n\"\n" + lines).buffers[0].contents);
  }

  TempFolder folder;
};

TEST_F(Manifests, AMistakeIsNamedWithItsLine) {
  struct Mistake {
    std::string old, replacement, message;
  };
  for (const auto& [old, replacement, message] : std::vector<Mistake>{
           {"output", "ouptut",
            "pair.toml:13: buffers.y.ouptut: unknown key (did you mean 'output'?)"},
           {"n = 1000", "n = ", "pair.toml:2: it is not valid TOML"},
           {"[params]", "format = 2\n[params]", "reads format = 1"},
           {"[params]", "name = '../up'\n[params]", "must do as a folder's name"},
           {"n = 1000", "n = 'm'\nm = 1", "unknown name 'm'"},
           {"n = 1000", "n = []", "the list is empty"},
           {"n = 1000", "n = -1", "pair.toml:6: buffers.x.count: 'n' is -1"},
           {"n = 1000", "n = 1.5", "a whole number"},
           {"n = 1000", "n = { value = 1000, multiple_of = 64 }", "does not allow n=1000"},
           {"n = 1000", "n = { value = 1000, min = 1024 }", "does not allow n=1000"},
           {"n = 1000", "n = 1000\ninf = 1", "already has a meaning"},
           {"n = 1000", "n = " + std::string(20, '[') + std::string(20, ']'), "more than 16 deep"},
           {"n = 1000", "n = " + std::string(9000, '['), "not valid TOML"},
           {"n = 1000", "#" + std::string(70000, ' '), "limit of 64 KiB"},
           {"\"f32\"", "\"float\"", "'float' is not a type"},
           {"\"random\"", "\"randon\"", "did you mean 'random'"},
           {"[-1.0, 1.0]", "[1.0, -1.0]", "does not end a range"},
           {"output = true", "", "an input needs 'fill' or 'file'"},
           {"output = true", "output = 'true'", "true or false"},
           {"output = true", "output = true\ncompare = { ulp = 1, rtol = 1 }",
            "it takes \"exact\""},
           {"output = true", "output = true\ncompare = { atol = -1 }", "not negative"},
           {"output = true", "output = true\nvalid = 'x'", "must name another output"},
           {"output = true", "output = true\nexpected = '../block-sum/sums.npy'",
            "has 79 elements"},
           {"twice.comp", "absent.comp", "there is no "},
           {"n, 128)", "n, 0)", "pass.grid: 'ceil_div(n, 0)' divides by zero"},
           {"[128]", "[0]", "from 1 to"},
           {"\"u32:n\"", "\"n\"", "a scalar is written \"u32:n\""},
           {"\"u32:n\"", "5", "a scalar needs its type"},
           {"\"u32:n\"", "\"u8:n\"", "is 1000, which u8 cannot hold"},
           {"\"y\",", "\"y+1001\",", "from 0 to 1000"},
           {"\"y\",", "\"y@1\",", "@SET.BINDING"},
           {"block =", "repeat = { count = 5000 }\nblock =", "from 0 to 4096"}}) {
    EXPECT_THAT(refusal([&, o = old, r = replacement] { plan(o, r); }), HasSubstr(message));
  }
}

TEST_F(Manifests, NothingIsAllocatedForAPlanThatIsRefused) {
  EXPECT_THAT(refusal([&] { plan("n = 1000", "n = '1 << 50'"); }), HasSubstr("pass.grid"));
  EXPECT_THAT(refusal<Unsupported>([&] { plan("n = 1000", "n = '1 << 31'"); }),
              HasSubstr("134217728"));
}

TEST_F(Manifests, ListsAreCrossedAndDerivedParamsFollow) {
  const std::string params = "z = [1, 2]\nn = ['z', '10 * z']\ngain = 'n / 4.0'";
  std::vector<std::string> all;
  for (const Case& request : cases("n = 1000", params)) all.push_back(to_string(request.params));
  EXPECT_THAT(all, testing::ElementsAre("z=1 n=1 gain=0.25", "z=1 n=10 gain=2.5",
                                        "z=2 n=2 gain=0.5", "z=2 n=20 gain=5"));
  EXPECT_EQ(to_string(cases("n = 1000", params, {.sets = {"n=2^3"}}).at(1).params),
            "z=2 n=8 gain=2");
}

TEST_F(Manifests, FillsKeepToTheirTypeAndRange) {
  const auto dice = filled<std::int8_t>("type = 'i8'\nfill = 'random'\nrange = [-2, 1]");
  EXPECT_EQ(std::set<int>(dice.begin(), dice.end()), (std::set{-2, -1, 0, 1}));
  EXPECT_GT(std::ranges::max(filled<u64>("type = 'u64'\nfill = 'random'")), u64{1} << 63);
  EXPECT_EQ(filled<u8>("type = 'u8'\nfill = 'iota'")[257], 1);
  EXPECT_EQ(filled<std::uint16_t>("type = 'f16'\nfill = 0.3")[9], 0x34cd);
  const auto special = filled<u32>("type = 'f32'\nfill = 'special'");
  EXPECT_THAT(special,
              testing::IsSupersetOf({0U, 0x80000000U, 1U, 0x7f7fffffU, 0xff800000U, 0x7fc00000U}));
  EXPECT_THAT(std::set(special.begin(), special.end()).size(),
              AllOf(testing::Gt(400U), testing::Lt(600U)));
}

TEST_F(Manifests, SizesFollowAnInputFile) {
  const Plan fed = plan("", "", {.inputs = {"x=tests/pairs/block-sum/sums.npy"}});
  EXPECT_EQ(fed.buffers[1].count, 79U);
  EXPECT_EQ(values_of<float>(fed.buffers[0].contents)[0], 127 * 64);
}

TEST(Manifest, AnExpectedFileAnswersOnlyTheManifestsOwnProblem) {
  const auto planned = [](const std::string& set) {
    const Selection selection({.what = {"tests/pairs/block-sum"}, .sets = {set}});
    return plan_case(selection.cases(nominal_device()).at(0), nominal_device());
  };
  EXPECT_TRUE(planned("n=10007").buffers[1].expected);
  EXPECT_FALSE(planned("n=10006").buffers[1].expected);
  EXPECT_THAT(planned("n=10006").notes, testing::ElementsAre(HasSubstr("was not used")));
}

#ifdef LANEWISE_HAS_CUDA

std::vector<Bytes> compile_and_pack(const Plan& plan, std::size_t pass = 0) {
  const Launch& launch = plan.passes[pass].cuda.value();
  const cuda::KernelSignature entry = cuda::compile(launch.code, 90).entry;
  const auto zero = [](auto&&...) { return 0; };
  return cuda::pack_arguments(cuda::with_objects(launch, entry, plan.buffers, zero), entry, zero);
}

void expect_arguments_fit(const Plan& plan) {
  for (std::size_t p = 0; p < plan.passes.size(); ++p) {
    if (!plan.passes[p].cuda) continue;
    EXPECT_NO_THROW(compile_and_pack(plan, p)) << plan.passes[p].cuda->code.source.name;
  }
}

TEST(Manifest, EveryStoredKernelCompilesAndTakesItsArguments) {
  std::size_t pairs = 0;
  for (const char* root : {"tests/pairs", "examples"}) {
    for (const auto& file : std::filesystem::recursive_directory_iterator(root)) {
      if (file.path().extension() != ".toml") continue;
      const Case request = Selection({.what = {file.path()}}).cases(nominal_device()).at(0);
      expect_arguments_fit(plan_case(request, nominal_device()));
      ++pairs;
    }
  }
  EXPECT_GE(pairs, 20U);
}

TEST(Manifest, BuiltInKernelsPassTheSameCheckOfArguments) {
  std::set<std::string> seen;
  for (const Case& request : all_cases()) {
    if (!seen.insert(request.name()).second) continue;
    expect_arguments_fit(plan_case(request, nominal_device()));
    for (const auto& build : match_variants({request.name()}).at(0).variant->controls) {
      PlanBuilder control(nominal_device(), request.params, request.seed);
      build(control);
      expect_arguments_fit(std::move(control).finish());
    }
  }
  for (const char* name : {"count_lanes", "report_lane", "count_iterations"}) {
    expect_arguments_fit({.buffers = {{.name = "seen"}},
                          .passes = {builtin_pass({"probe", name}, {}, {}, {"seen", 0U})}});
  }
}

TEST_F(Manifests, AKernelIsFoundWhereverItIsDeclared) {
  write_text(folder / "é dir/scale.h", "\xef\xbb\xbf#define SCALE 2\r\n");
  write_text(folder / "é dir/k.cu", R"(#include "scale.h"
      static __global__ void local(float*, float* y, unsigned) { *y = SCALE; }
      namespace { __global__ void hidden(float*, float*, unsigned) {} }
      __global__ void both(float*, float*, unsigned) {}
      __global__ void both(int) {})");
  for (const char* compiler : {"nvrtc", "nvcc"}) {
    const auto outcome = [&](const char* kernel) {
      const auto side =
          fmt::format("../é dir/k.cu\", compiler = '{}', kernel = '{}'", compiler, kernel);
      return refusal([&] {
        compile_and_pack(plan("../writes-past-end/twice.cu\", kernel = \"twice\"", side));
      });
    };
    for (const char* kernel : {"local", "hidden", "both(float*, float*, unsigned)"}) {
      EXPECT_EQ(outcome(kernel), "nothing was thrown") << compiler;
    }
    EXPECT_THAT(outcome("both"), HasSubstr("several kernels"));
  }
}

TEST_F(Manifests, WhatDisagreesWithTheKernelIsNamed) {
  write_text(folder / "bad.ptx", ".version 8.0\n.target sm_75\nnonsense;\n");
  const auto refused = [&](const std::string& old, const std::string& replacement) {
    return refusal([&] { compile_and_pack(plan(old, replacement)); });
  };
  EXPECT_THAT(refused("writes-past-end/twice.cu", "bad.ptx"), HasSubstr("bad.ptx, line 3"));
  EXPECT_THAT(refused("u32:n", "f32:n"),
              HasSubstr("argument 3 of kernel twice is unsigned int (4 bytes) and is given f32"));
  EXPECT_THAT(refused("\"y\",", "\"u64:1\","), HasSubstr("is float* (8 bytes) and is given u64"));
  EXPECT_THAT(refused("\"y\",", ""), HasSubstr("takes 3 arguments and is given 2"));
  EXPECT_THAT(refused("\"twice\"", "\"twise\""), HasSubstr("did you mean 'twice'"));
  EXPECT_THAT(refused("\"twice\"", "'twice', compiler = 'nvcc', options = ['-ccbin=other']"),
              HasSubstr("nvcc cannot be given"));
}

#endif

}  // namespace
}  // namespace lanewise::test
