#include "cuda/ptx/debug_info.hpp"

#include <stdexcept>
#include <utility>

#include "cuda/ptx/tokens.hpp"

namespace lanewise::cuda::ptx {
namespace {

// The few numbers of DWARF that are needed.
constexpr u64 kArrayTag = 0x01;
constexpr u64 kPointerTag = 0x0f;
constexpr u64 kReferenceTag = 0x10;
constexpr u64 kSubrangeTag = 0x21;
constexpr u64 kRvalueReferenceTag = 0x42;
constexpr u64 kLocationAttribute = 0x02;
constexpr u64 kNameAttribute = 0x03;
constexpr u64 kByteSizeAttribute = 0x0b;
constexpr u64 kUpperBoundAttribute = 0x2f;
constexpr u64 kOriginAttribute = 0x31;
constexpr u64 kCountAttribute = 0x37;
constexpr u64 kTypeAttribute = 0x49;
constexpr u64 kStringForm = 0x08;
constexpr u64 kShortBlockForm = 0x0a;
constexpr u64 kAddressOperation = 0x03;
constexpr u64 kPlusOperation = 0x23;

// A section's bytes, and a place in them. Reading past the end throws std::out_of_range.
class Section {
 public:
  Section(Excerpt excerpt, const std::string& file) {
    std::size_t size = 1;
    for (Tokens in(excerpt, file); !in.peek().empty();) {
      if (in.is_at_number()) {
        append(in.integer(), size);
        continue;
      }
      const std::string_view token = in.take();
      if (token == ".b8" || token == ".b16" || token == ".b32" || token == ".b64") {
        size = token == ".b8" ? 1 : token == ".b16" ? 2 : token == ".b32" ? 4 : 8;
      } else if (token == "+" || token == "-") {
        in.take();
      } else if (token != "," && token != "{" && token != "}" && !in.accept(":")) {
        symbols[bytes.size()] = token;
        append(0, size);
      }
    }
  }

  u64 fixed(std::size_t size) {
    u64 value = 0;
    for (std::size_t i = 0; i < size; ++i) value |= u64{static_cast<u8>(bytes.at(at++))} << 8 * i;
    return value;
  }

  u64 varying() {
    u64 value = 0;
    for (u64 shift = 0, byte = 0x80; byte >= 0x80; shift += 7)
      value |= ((byte = fixed(1)) & 0x7f) << shift % 64;
    return value;
  }

  // A number, or for a string or a block, where that starts.
  u64 attribute(u64 form) {
    switch (form) {
      case 0x0b:
      case 0x0c:
      case 0x11: return fixed(1);
      case 0x05:
      case 0x12: return fixed(2);
      case 0x06:
      case 0x0e:
      case 0x13: return fixed(4);
      case 0x01:
      case 0x07:
      case 0x10:
      case 0x14: return fixed(8);
      case 0x0d:
      case 0x0f:
      case 0x15: return varying();
      case kStringForm: return skip(std::min(bytes.find('\0', at), bytes.size()) - at + 1);
      case kShortBlockForm: return skip(fixed(1));
      case 0x03: return skip(fixed(2));
      case 0x04: return skip(fixed(4));
      case 0x09: return skip(varying());
      default: throw std::out_of_range("a form of a later DWARF");
    }
  }

  std::string bytes;
  std::unordered_map<std::size_t, std::string_view> symbols;  // by where their values go
  std::size_t at = 0;

 private:
  void append(u64 value, std::size_t size) {
    for (std::size_t i = 0; i < size; ++i) bytes += static_cast<char>(value >> 8 * i);
  }
  std::size_t skip(std::size_t size) {
    return std::exchange(at, at + std::min(size, bytes.size()));
  }
};

struct Abbreviation {
  u64 tag = 0;
  std::vector<std::pair<u64, u64>> attributes;  // each with its form
};

// A variable or a type.
struct DebugEntry {
  u64 tag = 0;
  u64 name = 0;  // where it starts
  u64 type = 0;  // or the entry that it is an inlined copy of
  u64 size = 0;
  u64 count = 1;
  std::string_view array;
  u64 offset = 0;
};

class DebugReader {
 public:
  DebugReader(Section abbreviations, Section info) : info_(std::move(info)) {
    while (const u64 code = abbreviations.varying()) {
      Abbreviation& added = abbreviations_[code] = {abbreviations.varying()};
      abbreviations.fixed(1);
      while (const u64 attribute = abbreviations.varying())
        added.attributes.emplace_back(attribute, abbreviations.varying());
      abbreviations.fixed(1);
    }
  }

  SourceVariables read() && {
    constexpr std::size_t kHeaderSize = 11;
    const u64 end = info_.fixed(4) + 4;
    DebugEntry* array = nullptr;
    for (info_.at = kHeaderSize; info_.at < end;) {
      const std::size_t start = info_.at;
      const u64 code = info_.varying();
      if (code == 0) continue;
      DebugEntry& entry = entries_[start] = read_entry(abbreviations_.at(code));
      if (entry.tag == kArrayTag) array = &entry;
      if (entry.tag == kSubrangeTag && array != nullptr) array->count *= entry.count;
    }
    SourceVariables found;
    for (const auto& [start, entry] : entries_) {
      if (entry.array.empty()) continue;
      const u64 name =
          entry.name != 0 || entry.type == 0 ? entry.name : entries_.at(entry.type).name;
      found[entry.array].push_back(
          {name == 0 ? "" : &info_.bytes.at(name), entry.offset, size_of(entry, 0)});
    }
    return found;
  }

 private:
  DebugEntry read_entry(const Abbreviation& shape) {
    DebugEntry entry{.tag = shape.tag, .count = shape.tag == kSubrangeTag ? 0U : 1U};
    for (const auto& [attribute, form] : shape.attributes) {
      const u64 value = info_.attribute(form);
      if (attribute == kNameAttribute && form == kStringForm) entry.name = value;
      if (attribute == kTypeAttribute || attribute == kOriginAttribute) entry.type = value;
      if (attribute == kByteSizeAttribute) entry.size = value;
      if (attribute == kCountAttribute) entry.count = value;
      if (attribute == kUpperBoundAttribute) entry.count = value + 1;
      if (attribute == kLocationAttribute && form == kShortBlockForm) read_location(value, entry);
    }
    return entry;
  }

  // Only the address of a symbol plus a constant.
  void read_location(std::size_t start, DebugEntry& entry) {
    const std::size_t end = std::exchange(info_.at, start);
    const auto symbol = info_.symbols.find(start + 1);
    if (end > start + 10 && info_.fixed(1) == kAddressOperation && symbol != info_.symbols.end()) {
      info_.fixed(8);
      const bool adds = info_.fixed(1) == kPlusOperation;
      entry.offset = info_.varying();
      if (adds && info_.at == end) entry.array = symbol->second;
    }
    info_.at = end;
  }

  // 0 if it is not known.
  [[nodiscard]] u64 size_of(const DebugEntry& entry, u32 depth) const {
    if (entry.tag == kPointerTag || entry.tag == kReferenceTag || entry.tag == kRvalueReferenceTag)
      return 8;
    const auto type = entries_.find(entry.type);
    if (entry.size != 0 || type == entries_.end() || depth == kDeepestNesting) return entry.size;
    return entry.count * size_of(type->second, depth + 1);
  }

  Section info_;
  std::unordered_map<u64, Abbreviation> abbreviations_;
  std::map<u64, DebugEntry> entries_;
};

}  // namespace

SourceVariables read_source_variables(Excerpt abbreviations, Excerpt info,
                                      const std::string& file) {
  try {
    return DebugReader({abbreviations, file}, {info, file}).read();
  } catch (const std::out_of_range&) {
    return {};
  }
}

}  // namespace lanewise::cuda::ptx
