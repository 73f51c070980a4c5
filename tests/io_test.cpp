#include <rapidcheck.h>

#include <cstdlib>

#include "common/io/array_file.hpp"
#include "common/io/cache.hpp"
#include "common/io/files.hpp"
#include "common/io/host_memory.hpp"
#include "common/io/npy.hpp"
#include "common/io/png.hpp"
#include "common/text.hpp"
#include "tests/support.hpp"

namespace lanewise::test {
namespace {

namespace fs = std::filesystem;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

std::string npy(const std::string& header, const std::string& data, char version = 1) {
  std::string length(version == 1 ? 2 : 4, '\0');
  length[0] = static_cast<char>(header.size());
  return std::string("\x93NUMPY") + version + '\0' + length + header + data;
}

std::string header(const std::string& descr, const std::string& shape,
                   const std::string& fortran = "False") {
  return fmt::format("{{'descr': '{}', 'fortran_order': {}, 'shape': {}, }}\n", descr, fortran,
                     shape);
}

class Files : public testing::Test {
 protected:
  Array load(const std::string& contents, ElementType type = ElementType::of<u32>()) {
    write_text(path, contents);
    return load_array(path, type);
  }
  std::string refused(const std::string& contents) {
    return refusal([&] { load(contents); });
  }

  TempFolder folder;
  std::string path = folder / "dätá file";
};

TEST_F(Files, NpyOfEachVersionAndByteOrder) {
  for (const char version : {'\1', '\2', '\3'}) {
    EXPECT_THAT(values_of<u32>(load(npy(header("<u2", "(2,)"), "\1\2\3\4", version)).data),
                ElementsAre(0x201, 0x403));
    EXPECT_THAT(values_of<u32>(load(npy(header(">u2", "(2,)"), "\1\2\3\4", version)).data),
                ElementsAre(0x102, 0x304));
  }
}

TEST_F(Files, NpyOfAnyShapeAndOrder) {
  const Array fortran = load(npy(header("|u1", "(2, 3)", "True"), "\1\4\2\5\3\6"));
  EXPECT_THAT(fortran.shape, ElementsAre(2, 3));
  EXPECT_THAT(values_of<u32>(fortran.data), ElementsAre(1, 2, 3, 4, 5, 6));
  EXPECT_EQ(load(npy(header("|b1", "()"), "\1")).count(), 1U);
  EXPECT_EQ(load(npy(header("<i8", "(0, 5)"), "")).count(), 0U);
}

TEST_F(Files, AConversionThatWouldChangeAValueNamesBothTypes) {
  EXPECT_THAT(refused(npy(header("|i1", "(2,)"), "\1\xff")),
              AllOf(HasSubstr("i8"), HasSubstr("u32"), HasSubstr("element 1, -1")));
  write_npy(path, {ElementType::of<double>(), {2}, data_of<double>({0.5, 0.1})});
  EXPECT_THAT(refusal([&] { load_array(path, ElementType::of<float>()); }), HasSubstr("element 1"));
}

TEST_F(Files, AFloatThatNumPyLacksIsItsBitsOrAnExactValue) {
  const ElementType bf16 = ElementType::named("bf16").value();
  for (const char* descr : {"<u2", "|V2", "<V2"}) {
    const Array array = load(npy(header(descr, "(1,)"), "\xc1\x3f"), bf16);
    EXPECT_EQ(Element::at(array.type, *array.data, 0).value(), 1.5078125) << descr;
    write_npy(path, array);
    EXPECT_THAT(read_text(path), HasSubstr("'<u2'"));
  }
  write_npy(path, {ElementType::of<float>(), {1}, data_of<float>({1.5F})});
  EXPECT_THAT(values_of<std::uint16_t>(load_array(path, bf16).data), ElementsAre(0x3fc0));
  EXPECT_THAT(refused(npy(header("|V4", "(1,)"), "1234")), HasSubstr("4-byte record and u32"));
}

TEST_F(Files, ABadNpyIsRefusedWithItsCause) {
  EXPECT_THAT(refused(""), HasSubstr("empty"));
  EXPECT_THAT(refused("1,2,3\n"), HasSubstr("neither"));
  EXPECT_THAT(refused(npy(header("<u4", "(3,)"), "1234")),
              HasSubstr("promises 12 bytes of data and it has 4"));
  EXPECT_THAT(refused(npy(header("<u4", "(9999999999999, 9999999999999)"), "")),
              HasSubstr("absurdly large"));
  EXPECT_THAT(refused(npy(header("<u4", "(-1,)"), "")), HasSubstr("shape"));
  EXPECT_THAT(refused(npy(header("<c8", "(0,)"), "")), HasSubstr("'<c8'"));
  EXPECT_THAT(refused(npy(header("|O", "(0,)"), "")), HasSubstr("'|O'"));
  EXPECT_THAT(refused(npy(header("<u4", "(0,)"), "", 4)), HasSubstr("version 4"));
  EXPECT_THAT(refusal([&] { load_array(folder / "absent", {}); }), HasSubstr("No such file"));
  EXPECT_THAT(refusal([&] { load_array(folder / "", {}); }), HasSubstr("not a regular file"));
}

TEST_F(Files, AnyArraySurvivesNpy) {
  EXPECT_TRUE(rc::check([&](const std::vector<i64>& values) {
    write_npy(path, {ElementType::of<i64>(), {1, values.size()}, data_of(values)});
    const Array back = load_array(path, ElementType::of<i64>());
    RC_ASSERT(values_of<i64>(back.data) == values);
    RC_ASSERT(back.shape == (Shape{1, values.size()}));
  }));
}

TEST_F(Files, APngKeepsItsPixelsWithAnyNumberOfChannels) {
  for (std::size_t channels = 1; channels <= 4; ++channels) {
    std::vector<u8> pixels(15 * channels);
    for (std::size_t i = 0; i < pixels.size(); ++i) pixels[i] = static_cast<u8>(37 * i);
    const Shape shape = channels == 1 ? Shape{3, 5} : Shape{3, 5, channels};
    write_png(path, {ElementType::of<u8>(), shape, data_of(pixels)});
    const Array back = load_array(path, ElementType::of<u8>());
    EXPECT_EQ(back.shape, shape);
    EXPECT_EQ(values_of<u8>(back.data), pixels);
  }
}

TEST_F(Files, EveryCutOrFlippedPngIsRefused) {
  write_png(path, {ElementType::of<u8>(), {2, 2}, data_of<u8>({1, 2, 3, 4})});
  const std::string whole = read_text(path);
  for (std::size_t at = 0; at < whole.size(); ++at) {
    std::string flipped = whole;
    flipped[at] ^= 4;
    for (const std::string& damaged : {flipped, whole.substr(0, at)}) {
      EXPECT_THAT(refusal([&] { decode_png(bytes_of(damaged)); }), HasSubstr("damaged")) << at;
    }
  }
}

TEST_F(Files, AWriteGoesThroughALinkAndLeavesNothingElse) {
  write_text(path, "old");
  fs::create_symlink(path, folder / "link");
  write_text(folder / "link", "new");
  EXPECT_EQ(read_text(path), "new");
  fs::create_directory(folder / "taken");
  EXPECT_THAT(refusal<EnvironmentError>([&] { write_text(folder / "taken", "x"); }),
              HasSubstr("cannot write"));
  EXPECT_EQ(std::distance(fs::directory_iterator(folder / ""), {}), 3);
}

TEST_F(Files, TheCacheRebuildsADamagedEntryAndWorksWithoutAFolder) {
  const auto before = environment("XDG_CACHE_HOME");
  setenv("XDG_CACHE_HOME", (folder / "").c_str(), 1);
  int made = 0;
  const auto fetch = [&](std::string_view key) {
    return cached(key, [&](Dependencies&) { return "payload " + std::to_string(++made); });
  };
  EXPECT_EQ(fetch("a"), "payload 1");
  EXPECT_EQ(fetch("a"), "payload 1");
  const fs::path entry = *fs::directory_iterator(folder / "lanewise/code");
  write_text(entry, read_text(entry) + "!");
  EXPECT_EQ(fetch("a"), "payload 2");
  EXPECT_EQ(fetch("b"), "payload 3");
  EXPECT_EQ(fetch("a"), "payload 2");
  setenv("XDG_CACHE_HOME", entry.c_str(), 1);
  EXPECT_EQ(fetch("a"), "payload 4");
  setenv("XDG_CACHE_HOME", before.value_or("").c_str(), 1);
}

TEST(Code, TheFingerprintFollowsHeadersAndDefines) {
  const Code code = embedded_code("shaders/sum.comp", "atomic", {{"BLOCK", "256"}});
  ASSERT_FALSE(code.headers.empty());
  Code changed = code;
  changed.headers.back().text += " ";
  EXPECT_NE(changed.fingerprint(), code.fingerprint());
  changed = code;
  changed.defines["BLOCK"] = "128";
  EXPECT_NE(changed.fingerprint(), code.fingerprint());
}

TEST(HostMemory, TooMuchIsRefusedBeforeItIsTouched) {
  EXPECT_THAT(refusal<EnvironmentError>([] { allocate_bytes(std::size_t{1} << 50); }),
              HasSubstr("too little host memory"));
}

}  // namespace
}  // namespace lanewise::test
