#include "cuda/ptx/debug_info.hpp"

#include <algorithm>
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
constexpr u64 kFunctionTag = 0x2e;
constexpr u64 kRvalueReferenceTag = 0x42;
constexpr u64 kLocationAttribute = 0x02;
constexpr u64 kNameAttribute = 0x03;
constexpr u64 kByteSizeAttribute = 0x0b;
constexpr u64 kUpperBoundAttribute = 0x2f;
constexpr u64 kOriginAttribute = 0x31;
constexpr u64 kCountAttribute = 0x37;
constexpr u64 kEncodingAttribute = 0x3e;
constexpr u64 kTypeAttribute = 0x49;
constexpr u64 kSymbolAttribute = 0x2007;
constexpr u64 kFloatEncoding = 0x04;
constexpr u64 kSignedEncoding = 0x05;
constexpr u64 kSignedCharEncoding = 0x06;
constexpr u64 kWordForm = 0x06;
constexpr u64 kStringForm = 0x08;
constexpr u64 kShortBlockForm = 0x0a;
constexpr u64 kAddressOperation = 0x03;
constexpr u64 kPlusOperation = 0x23;
constexpr u64 kRegisterOperation = 0x90;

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
      } else if (token == "+" && in.is_at_number() && bytes.size() >= size) {
        bytes.resize(bytes.size() - size);  // A symbol counts as 0, so this is all of its value.
        append(in.integer(), size);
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
      case kWordForm:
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
  u64 encoding = 0;  // of a number
  u64 symbol = 0;    // where a function's starts
  std::vector<std::string> registers;
};

class DebugReader {
 public:
  DebugReader(Section abbreviations, Section info, Section locations)
      : info_(std::move(info)), locations_(std::move(locations)) {
    while (const u64 code = abbreviations.varying()) {
      Abbreviation& added = abbreviations_[code] = {abbreviations.varying()};
      abbreviations.fixed(1);
      while (const u64 attribute = abbreviations.varying())
        added.attributes.emplace_back(attribute, abbreviations.varying());
      abbreviations.fixed(1);
    }
  }

  SourceVariables read() && {
    read_entries();
    SourceVariables found;
    std::string function;
    for (const auto& [start, entry] : entries_) {
      if (entry.tag == kFunctionTag)
        function = text_at(entry.symbol != 0 ? entry.symbol : entry.name);
      if (entry.array.empty() && entry.registers.empty()) continue;
      const std::string name =
          text_at(entry.name != 0 || entry.type == 0 ? entry.name : entries_.at(entry.type).name);
      if (!entry.array.empty())
        found.in_memory[entry.array].push_back({name, entry.offset, size_of(entry, 0)});
      const auto kind = kind_of(entry, 0);
      if (!kind || name.empty()) continue;
      for (const std::string& held : entry.registers)
        found.in_registers[function].emplace(held, RegisterVariable{name, *kind});
    }
    return found;
  }

 private:
  void read_entries() {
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
  }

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
      if (attribute == kLocationAttribute && form == kWordForm) read_location_list(value, entry);
      if (attribute == kEncodingAttribute) entry.encoding = value;
      if (attribute == kSymbolAttribute && form == kStringForm) entry.symbol = value;
    }
    return entry;
  }

  [[nodiscard]] std::string text_at(u64 start) const {
    return start == 0 ? "" : &info_.bytes.at(start);
  }

  // A register's number spells its name. One that holds only a piece of the variable is left out.
  static void read_register(Section& in, std::size_t end, DebugEntry& entry) {
    if (in.at >= end || in.fixed(1) != kRegisterOperation) return;
    std::string name;
    for (u64 letters = in.varying(); letters != 0; letters >>= 8)
      name.insert(name.begin(), static_cast<char>(letters));
    if (end - in.at <= 1 && std::ranges::count(entry.registers, name) == 0)
      entry.registers.push_back(name);
  }

  // Each entry has the two labels between which it holds, and a pair of zeros ends them.
  void read_location_list(std::size_t start, DebugEntry& entry) {
    for (locations_.at = start; locations_.symbols.contains(locations_.at);) {
      locations_.at += 2 * sizeof(u64);
      const u64 size = locations_.fixed(2);
      const std::size_t end = locations_.at + size;
      read_register(locations_, end, entry);
      locations_.at = end;
    }
  }

  // Only a register, or the address of a symbol plus a constant.
  void read_location(std::size_t start, DebugEntry& entry) {
    const std::size_t end = std::exchange(info_.at, start);
    read_register(info_, end, entry);
    info_.at = start;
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

  // Nothing, unless it is a number.
  [[nodiscard]] std::optional<ElementType::Kind> kind_of(const DebugEntry& entry, u32 depth) const {
    using enum ElementType::Kind;
    if (entry.encoding == kFloatEncoding) return floating;
    if (entry.encoding == kSignedEncoding || entry.encoding == kSignedCharEncoding)
      return signed_integer;
    if (entry.encoding != 0) return unsigned_integer;
    const auto type = entries_.find(entry.type);
    const bool leads_elsewhere = entry.tag == kPointerTag || entry.tag == kReferenceTag ||
                                 entry.tag == kRvalueReferenceTag || entry.tag == kArrayTag;
    if (leads_elsewhere || type == entries_.end() || depth == kDeepestNesting) return std::nullopt;
    return kind_of(type->second, depth + 1);
  }

  Section info_;
  Section locations_;
  std::unordered_map<u64, Abbreviation> abbreviations_;
  std::map<u64, DebugEntry> entries_;
};

}  // namespace

SourceVariables read_source_variables(Excerpt abbreviations, Excerpt info, Excerpt locations,
                                      const std::string& file) {
  try {
    return DebugReader({abbreviations, file}, {info, file}, {locations, file}).read();
  } catch (const std::out_of_range&) {
    return {};
  }
}

}  // namespace lanewise::cuda::ptx
