// Buffers of records, from the manifest and .npy files to a finding that names a field.

#include "common/check/compare.hpp"
#include "common/io/array_file.hpp"
#include "common/io/files.hpp"
#include "tests/starter_pair.hpp"

namespace lanewise::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

// An f16 and two i16.
ElementType small_record() {
  return record_type({{"d", *ElementType::named("f16")}, {"q", *ElementType::named("i16"), 2, 2}},
                     6);
}

std::string loaded_as_records(const std::string& descr, int count, const std::string& data) {
  const TempFolder folder;
  const std::string header =
      fmt::format("{{'descr': {}, 'fortran_order': False, 'shape': ({},)}}", descr, count);
  write_text(folder / "a.npy", std::string("\x93NUMPY\1") + '\0' +
                                   static_cast<char>(header.size()) + '\0' + header + data);
  try {
    return std::string(text_of(*load_array(folder / "a.npy", small_record()).data));
  } catch (const InputError& error) {
    return error.what();
  }
}

TEST(Records, AreReadByFieldNameOrAsBytes) {
  EXPECT_EQ(loaded_as_records("[('d', '<f2'), ('q', '<i2', (2,))]", 1, "abcdef"), "abcdef");
  EXPECT_EQ(
      loaded_as_records("[('q', '>i2', (1, 2)), ('', '|V1'), ('d', '>f2')]", 2, "dcfe-baDCFE-BA"),
      "abcdefABCDEF");
  EXPECT_EQ(loaded_as_records("[('d', '<f2'), ('q', '|b1', (2,))]", 1, "ab\1\1"),
            std::string("ab\1\0\1\0", 6));
  EXPECT_EQ(loaded_as_records("'|V6'", 1, "abcdef"), "abcdef");
  EXPECT_EQ(loaded_as_records("'|u1'", 6, "abcdef"), "abcdef");
  EXPECT_THAT(loaded_as_records("'|u1'", 5, "abcde"), HasSubstr("not a whole number"));
  EXPECT_THAT(loaded_as_records("[('d', '<f2'), ('p', '<i2', (2,))]", 1, "abcdef"),
              HasSubstr(R"(["p", "i16", 2])"));
  EXPECT_THAT(loaded_as_records("[('d', '<f2'), ('q', '<u2', (2,))]", 1, "abcd\xff\xff"),
              HasSubstr("q[1] of element 0"));
  EXPECT_THAT(loaded_as_records("[('d', [('e', '<f2')])]", 1, "ab"), HasSubstr("flatten"));
  EXPECT_THAT(loaded_as_records("[('d', '<f2', (99999999999999999,))]", 0, ""),
              HasSubstr("over the limit"));
}

TEST(Records, AreComparedFieldByFieldOrAsASet) {
  const auto wrong = [](const Rule& rule, const std::string& actual, const std::string& expected) {
    return compare(rule, small_record(), bytes_of(actual), bytes_of(expected));
  };
  const Rule loose_d{.fields = {{WithinUlp{1}}, {}}};
  EXPECT_FALSE(wrong(loose_d, "bbcdef", "abcdef"));
  EXPECT_EQ(wrong(loose_d, "bbcdff", "abcdef").value().field, "q[1]");
  EXPECT_EQ(wrong(loose_d, "cbddff", "abcdef").value().count, 1U);
  const std::string same(4092, 'x');  // The next record lies across 4 KiB.
  EXPECT_EQ(wrong({}, same + "abcdeF", same + "abcdef").value().first, 682U);
  EXPECT_FALSE(wrong({Permutation{}}, "abcdefABCDEF", "ABCDEFabcdef"));
  EXPECT_TRUE(wrong({Permutation{}}, "abCDEFABcdef", "ABCDEFabcdef"));
}

class CliRecords : public StarterPair {
 protected:
  CliRecords() { std::filesystem::copy("examples/quantise", folder / "q"); }
};

TEST_F(CliRecords, AFindingNamesTheFieldAndItsRule) {
  edit("q/quantise.comp", "float16_t(d)", "float16_t(gl_WorkGroupID.x == 3 ? 2 * d : d)");
  const Finding finding = checked("q", 1).findings.at(0);
  EXPECT_EQ(finding.index, 3);
  EXPECT_EQ(finding.field, "d");
  EXPECT_THAT(finding.message,
              AllOf(HasSubstr("y[3].d is "), HasSubstr("1 of 100"), HasSubstr("qs within 1 ULP")));
  EXPECT_THAT(lanewise("check q").out, HasSubstr("y[3].d: Vulkan 0.0"));
}

TEST_F(CliRecords, AFieldThatIsNeverWrittenIsFoundUnlessItIsIgnored) {
  edit("q/quantise.comp", "== 0) y[", "== 0 && gl_WorkGroupID.x != 7) y[");
  EXPECT_THAT(checked("q", 1).findings.at(0).message, HasSubstr("y[7].d was never written"));
  edit("q/pair.toml", "{ rtol = 1e-3 }", "'ignore'");
  EXPECT_THAT(checked("q", 0).rules.at(0).rule, HasSubstr("d not compared"));
}

TEST_F(CliRecords, AreFilledByFieldAndSurviveBeingSaved) {
  write_shader(std::string(kDeclaresY) + "void main() { y[i] = i; }", std::string(kOneOutput) + R"(
    [buffers.r]
    type = [["a", "u8"], ["b", "bf16", 2], ["c", "i8"]]
    count = 50
    fill = { a = 7, b = "iota", c = "random" }
    range.c = [-3, -2])");
  checked("s --save out", 0);
  const ElementType type = record_type({{"a", ElementType::of<u8>()},
                                        {"b", *ElementType::named("bf16"), 2, 1},
                                        {"c", *ElementType::named("i8"), {}, 5}},
                                       6);
  const Array saved = load_array(folder / "out/s/default/vulkan/r.npy", type);
  std::set<long double> drawn;
  for (std::size_t i = 0; i < 50; ++i) {
    const auto value = [&](std::size_t part) {
      return type.record->scalars[part].in(*saved.data, i).value();
    };
    EXPECT_EQ(value(0), 7);
    EXPECT_EQ(value(2), 2 * i + 1);
    drawn.insert(value(3));
  }
  EXPECT_THAT(drawn, testing::ElementsAre(-3, -2));
}

TEST_F(CliRecords, AFaultInTheManifestIsNamed) {
  const std::string manifest = read_text(folder / "q/pair.toml");
  for (const auto& [from, to, cause] : std::vector<std::array<std::string, 3>>{
           {"compare.d", "compare.e", "there are: d, qs"},
           {"\"qs\"", "'d'", "a name of its own"},
           {"\"i8\", 32", "'i8', 0", "from 1"},
           {"\"i8\", 32", "'i8', 70000", "at most 64 KiB"},
           {"{ rtol = 1e-3 }", "'permutation'", "only whole records"},
           {"output = true", "output = true\nfill.d = 1", "'qs'"}}) {
    write_text(folder / "q/pair.toml", manifest);
    edit("q/pair.toml", from, to);
    EXPECT_THAT(checked("q", 2).reason, HasSubstr(cause)) << to;
  }
}

}  // namespace
}  // namespace lanewise::test
