#include <elf.h>

#include "runtime/fatbin/fatbin.hpp"
#include "runtime/fatbin/reading.hpp"

namespace lanewise::runtime {
namespace {

// The section .nv.info is a list of these. Only one format has bytes after it.
struct InfoRecord {
  std::uint8_t format;
  std::uint8_t attribute;
  std::uint16_t size;
};
constexpr std::uint8_t kSizedFormat = 4;
constexpr std::uint8_t kStackBytes = 0x11;
constexpr std::uint8_t kRegisters = 0x2f;

std::string_view section_named(std::string_view elf, std::string_view name) {
  const auto file = read_at<Elf64_Ehdr>(elf, 0);
  const std::string_view headers = part_of(elf, file.e_shoff, file.e_shnum * sizeof(Elf64_Shdr));
  const auto header = [&](u64 i) { return read_at<Elf64_Shdr>(headers, i * sizeof(Elf64_Shdr)); };
  const auto bytes = [&](u64 i) { return part_of(elf, header(i).sh_offset, header(i).sh_size); };
  for (u64 i = 0; i < file.e_shnum; ++i)
    if (text_at(bytes(file.e_shstrndx), header(i).sh_name) == name) return bytes(i);
  return {};
}

}  // namespace

std::map<std::string, Assembled> functions_in(std::string_view cubin) {
  if (!cubin.starts_with(ELFMAG)) throw InputError("its machine code is not an ELF file");
  const std::string_view symbols = section_named(cubin, ".symtab");
  const std::string_view names = section_named(cubin, ".strtab");
  const std::string_view info = section_named(cubin, ".nv.info");
  std::map<std::string, Assembled> functions;
  for (u64 at = 0; at < info.size();) {
    const auto record = read_at<InfoRecord>(info, at);
    const std::string_view value =
        part_of(info, at + sizeof record, record.format == kSizedFormat ? record.size : 0);
    at += sizeof record + value.size();
    if (record.attribute != kRegisters && record.attribute != kStackBytes) continue;
    const auto symbol = read_at<Elf64_Sym>(symbols, read_at<u32>(value, 0) * sizeof(Elf64_Sym));
    Assembled& function = functions[std::string(text_at(names, symbol.st_name))];
    auto& field = record.attribute == kRegisters ? function.registers : function.stack_bytes;
    field = read_at<u32>(value, sizeof(u32));
  }
  return functions;
}

}  // namespace lanewise::runtime
