#include "common/io/npy.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <string>
#include <string_view>

#include "common/error.hpp"
#include "common/io/files.hpp"
#include "common/io/host_memory.hpp"
#include "common/text.hpp"

namespace lanewise {
namespace {

constexpr std::string_view kMagic = "\x93NUMPY";
constexpr std::size_t kMaxDimensions = 64;  // NumPy's own limit

struct Header {
  ElementType type;
  bool big_endian = false;
  bool fortran_order = false;
  Shape shape;
};

[[noreturn]] void damaged(std::string_view cause) {
  throw InputError("it is a damaged .npy file: {}; save it again with numpy.save", cause);
}

// The header is a Python dictionary: {'descr': '<f4', 'fortran_order': False, 'shape': (3, 4), }
class HeaderParser {
 public:
  explicit HeaderParser(std::string_view text) : rest_(text) {}

  Header parse() {
    std::vector<std::string_view> seen;
    expect("{");
    while (!accept("}")) {
      const std::string_view name = quoted();
      if (std::ranges::count(seen, name) > 0) damaged("its header repeats a key");
      seen.push_back(name);
      expect(":");
      entry(name);
      if (!accept(",") && !rest_.starts_with('}')) damaged("its header lacks a ','");
    }
    if (seen.size() != 3) damaged("its header lacks descr, fortran_order or shape");
    return header_;
  }

 private:
  void entry(std::string_view name) {
    if (name == "descr") {
      if (accept("[")) throw InputError("it holds records; save one numeric field of them");
      dtype(quoted());
    } else if (name == "fortran_order") {
      header_.fortran_order = accept("True");
      if (!header_.fortran_order) expect("False");
    } else if (name == "shape") {
      shape();
    } else {
      damaged("its header has an unknown key");
    }
  }

  void dtype(std::string_view descr) {
    const auto size = static_cast<std::size_t>(descr.size() == 3 ? descr[2] - '0' : 0);
    const char kind = descr.ends_with("b1") ? 'u' : descr.size() == 3 ? descr[1] : '?';
    if (std::string_view("uifV").find(kind) == std::string_view::npos || size > 8 ||
        !std::has_single_bit(size) || descr.find_first_of("<>|=") != 0) {
      throw InputError("its dtype '{}' is not an integer or a float of up to 64 bits; convert it",
                       descr.substr(0, 16));
    }
    header_.type = {static_cast<ElementType::Kind>(kind), size};
    if (kind == 'f' && size == 1)
      header_.type.encoding = FloatEncoding::e5m2;  // as ml_dtypes saves it
    header_.big_endian = descr[0] == '>';
  }

  void shape() {
    expect("(");
    while (!accept(")")) {
      const std::string_view digits = rest_.substr(0, rest_.find_first_not_of("0123456789"));
      const auto extent = parse_integer(digits);
      if (!extent || header_.shape.size() == kMaxDimensions) damaged("its shape is not valid");
      header_.shape.push_back(static_cast<std::size_t>(*extent));
      rest_.remove_prefix(digits.size());
      accept("L");  // Python 2's long integers
      if (!accept(",") && !rest_.starts_with(')')) damaged("its shape is not valid");
    }
  }

  std::string_view quoted() {
    const char quote = accept("\"") ? '"' : '\'';
    if (quote == '\'') expect("'");
    const std::size_t end = rest_.find(quote);
    if (end == std::string_view::npos) damaged("its header has an unclosed string");
    const std::string_view text = rest_.substr(0, end);
    rest_.remove_prefix(end + 1);
    return text;
  }

  bool accept(std::string_view token) {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size()));
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  void expect(std::string_view token) {
    if (!accept(token)) damaged(fmt::format("its header lacks a {}", token));
  }

  std::string_view rest_;
  Header header_;
};

std::size_t promised_bytes(const Header& header) {
  std::size_t bytes = header.type.size;
  for (const std::size_t extent : header.shape) {
    if (__builtin_mul_overflow(bytes, extent, &bytes)) damaged("its shape is absurdly large");
  }
  return bytes;
}

Bytes to_c_order(const Bytes& fortran, const Header& header) {
  const Shape& shape = header.shape;
  Shape strides(shape.size(), header.type.size);
  for (std::size_t axis = 1; axis < shape.size(); ++axis) {
    strides[axis] = strides[axis - 1] * shape[axis - 1];
  }
  Bytes ordered = allocate_bytes(fortran.size());
  Shape position(shape.size());
  std::size_t from = 0;
  for (std::size_t to = 0; to < ordered.size(); to += header.type.size) {
    std::memcpy(&ordered[to], &fortran[from], header.type.size);
    for (std::size_t axis = shape.size(); axis-- > 0;) {  // Counts like an odometer.
      from += strides[axis];
      if (++position[axis] < shape[axis]) break;
      from -= strides[axis] * std::exchange(position[axis], 0);
    }
  }
  return ordered;
}

}  // namespace

bool is_npy(std::span<const std::byte> file) { return text_of(file).starts_with(kMagic); }

Array decode_npy(Bytes file) {
  constexpr std::size_t kLengthAt = 8;
  if (!is_npy(file) || file.size() < kLengthAt + 4) damaged("it ends inside its header");
  const int major = std::to_integer<int>(file[kMagic.size()]);
  if (major < 1 || major > 3) {
    throw InputError("it has .npy version {}, and 1 to 3 are known; save it as one of those",
                     major);
  }
  const ElementType length_type{.size = major == 1 ? 2U : 4U};
  const std::size_t header_at = kLengthAt + length_type.size;
  const std::size_t length = Element::at(length_type, std::span(file).subspan(kLengthAt), 0).bits;
  if (length > file.size() - header_at) damaged("it ends inside its header");
  const Header header = HeaderParser(text_of(file).substr(header_at, length)).parse();

  file.erase(file.begin(), file.begin() + static_cast<std::ptrdiff_t>(header_at + length));
  if (const std::size_t promised = promised_bytes(header); promised != file.size()) {
    damaged(
        fmt::format("its header promises {} bytes of data and it has {}", promised, file.size()));
  }
  if (header.big_endian) {
    for (std::size_t at = 0; at < file.size(); at += header.type.size) {
      std::ranges::reverse(std::span(file).subspan(at, header.type.size));
    }
  }
  if (header.fortran_order) file = to_c_order(file, header);
  return {header.type, header.shape, std::make_shared<Bytes>(std::move(file))};
}

void write_npy(const std::filesystem::path& path, const Array& array) {
  constexpr std::size_t kPreambleBytes = 10;
  constexpr std::size_t kAlignment = 64;
  std::string extents;
  for (const std::size_t extent : array.shape) extents += fmt::format("{}, ", extent);
  // NumPy has only IEEE 754's floats, so the others are saved as their bits.
  const bool is_native = array.type.encoding == FloatEncoding::ieee;
  std::string header =
      fmt::format("{{'descr': '{}{}{}', 'fortran_order': False, 'shape': ({}), }}",
                  array.type.size == 1 ? '|' : '<',
                  is_native ? static_cast<char>(array.type.kind) : 'u', array.type.size, extents);
  header.resize(round_up(kPreambleBytes + header.size() + 1, kAlignment) - kPreambleBytes, ' ');
  header.back() = '\n';
  const std::string version_and_length{1, 0, static_cast<char>(header.size()),
                                       static_cast<char>(header.size() >> 8)};
  write_file(path, {bytes_of(kMagic), bytes_of(version_and_length), bytes_of(header), *array.data});
}

}  // namespace lanewise
