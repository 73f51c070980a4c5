#include "common/io/npy.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <string>
#include <string_view>

#include "common/data/record.hpp"
#include "common/error.hpp"
#include "common/io/files.hpp"
#include "common/io/host_memory.hpp"
#include "common/text.hpp"

namespace lanewise {
namespace {

constexpr std::string_view kMagic = "\x93NUMPY";
constexpr std::size_t kLengthAt = 8;
constexpr std::size_t kMaxDimensions = 64;  // NumPy's own limit

struct Header {
  ElementType type;
  std::vector<Field> big_endian;  // the parts of an element whose bytes are to be reversed
  bool fortran_order = false;
  Shape shape;
};

[[noreturn]] void damaged(std::string_view cause) {
  throw InputError("it is a damaged .npy file: {}; save it again with numpy.save", cause);
}

std::size_t product(const Shape& shape, std::size_t unit) {
  for (const std::size_t extent : shape) {
    if (__builtin_mul_overflow(unit, extent, &unit)) damaged("its shape is absurdly large");
  }
  return unit;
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
      header_.type = accept("[") ? record() : dtype({}).type;
    } else if (name == "fortran_order") {
      header_.fortran_order = accept("True");
      if (!header_.fortran_order) expect("False");
    } else if (name == "shape") {
      header_.shape = shape();
    } else {
      damaged("its header has an unknown key");
    }
  }

  // "<f4", and in a record maybe an array's shape after it.
  Field dtype(Field field) {
    const std::string_view descr = quoted();
    const char kind = descr.ends_with("b1") ? 'u' : descr.size() > 2 ? descr[1] : '?';
    const auto size =
        static_cast<std::size_t>(kind == '?' ? 0 : parse_integer(descr.substr(2)).value_or(0));
    const bool is_number =
        (kind == 'u' || kind == 'i' || kind == 'f') && size <= 8 && std::has_single_bit(size);
    const bool is_void = kind == 'V' && size > 0 && size <= kMaxRecordBytes;
    if ((!is_number && !is_void) || descr.find_first_of("<>|=") != 0) {
      throw InputError("its dtype '{}' is not an integer or a float of up to 64 bits; convert it",
                       descr.substr(0, 16));
    }
    field.type = {static_cast<ElementType::Kind>(kind), size};
    // As ml_dtypes saves it.
    if (kind == 'f' && size == 1) field.type.encoding = FloatEncoding::e5m2;
    if (descr[0] == '>' && is_number) header_.big_endian.push_back(field);
    return field;
  }

  // [('d', '<f2'), ('', '|V2'), ('qs', '|i1', (32,))], where a field with no name is padding.
  ElementType record() {
    std::vector<Field> fields;
    std::size_t size = 0;
    while (!accept("]")) {
      expect("(");
      Field field{.name = std::string(quoted()), .offset = size};
      expect(",");
      if (accept("[")) throw InputError("its field '{}' is a record too; flatten it", field.name);
      const std::size_t reversed = header_.big_endian.size();
      field = dtype(field);
      if (accept(",")) field.length = product(shape(), 1);
      expect(")");
      accept(",");
      if (field.count() > kMaxRecordBytes || field.end() > kMaxRecordBytes) {
        throw InputError("its records are over the limit of {}", format_bytes(kMaxRecordBytes));
      }
      if (header_.big_endian.size() > reversed) header_.big_endian.back() = field;
      size = field.end();
      if (!field.name.empty()) fields.push_back(field);
    }
    if (size == 0) damaged("its records are empty");
    return record_type(std::move(fields), size);
  }

  Shape shape() {
    Shape extents;
    expect("(");
    while (!accept(")")) {
      const std::string_view digits = rest_.substr(0, rest_.find_first_not_of("0123456789"));
      const auto extent = parse_integer(digits);
      if (!extent || extents.size() == kMaxDimensions) damaged("its shape is not valid");
      extents.push_back(static_cast<std::size_t>(*extent));
      rest_.remove_prefix(digits.size());
      accept("L");  // Python 2's long integers
      if (!accept(",") && !rest_.starts_with(')')) damaged("its shape is not valid");
    }
    return extents;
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

void to_little_endian(std::span<std::byte> data, const Header& header) {
  for (const Field& field : header.big_endian) {
    for (std::size_t element = 0; element < data.size(); element += header.type.size) {
      for (std::size_t at = field.offset; at < field.end(); at += field.type.size) {
        std::ranges::reverse(data.subspan(element + at, field.type.size));
      }
    }
  }
}

// NumPy has only IEEE 754's floats, so the others are saved as their bits.
std::string descr_of(ElementType type) {
  if (type.record == nullptr) {
    const bool is_native = type.encoding == FloatEncoding::ieee;
    return fmt::format("'{}{}{}'", type.size == 1 ? '|' : '<',
                       is_native ? static_cast<char>(type.kind) : 'u', type.size);
  }
  std::vector<std::string> fields;
  fields.reserve(type.record->fields.size());
  for (const Field& field : type.record->fields) {
    fields.push_back(fmt::format("('{}', {}{})", field.name, descr_of(field.type),
                                 field.length ? fmt::format(", ({},)", *field.length) : ""));
  }
  return "[" + join(fields) + "]";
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
  if (const std::size_t promised = product(header.shape, header.type.size);
      promised != file.size()) {
    damaged(
        fmt::format("its header promises {} bytes of data and it has {}", promised, file.size()));
  }
  to_little_endian(file, header);
  if (header.fortran_order) file = to_c_order(file, header);
  return {header.type, header.shape, std::make_shared<Bytes>(std::move(file))};
}

void write_npy(const std::filesystem::path& path, const Array& array) {
  constexpr std::size_t kAlignment = 64;
  std::string extents;
  for (const std::size_t extent : array.shape) extents += fmt::format("{}, ", extent);
  std::string header = fmt::format("{{'descr': {}, 'fortran_order': False, 'shape': ({}), }}",
                                   descr_of(array.type), extents);
  // Version 2 differs only in having four bytes for the header's length.
  const char major = header.size() + kAlignment > 0xffff ? 2 : 1;
  std::string preamble = std::string(kMagic) + major + std::string(major == 1 ? 3 : 5, '\0');
  header.resize(round_up(preamble.size() + header.size() + 1, kAlignment) - preamble.size(), ' ');
  header.back() = '\n';
  const std::size_t length = header.size();
  std::memcpy(&preamble[kLengthAt], &length, preamble.size() - kLengthAt);
  write_file(path, {bytes_of(preamble), bytes_of(header), *array.data});
}

}  // namespace lanewise
