#include "simulator/ptx/lower.hpp"

#include <algorithm>

#include "common/error.hpp"
#include "common/io/files.hpp"
#include "common/text.hpp"
#include "simulator/ptx/lowering.hpp"

namespace lanewise::sim {
namespace ptx {

std::optional<PackedType> type_named(std::string_view name) {
  using enum Scalar;
  static const std::map<std::string_view, PackedType> kTypes{
      {"b8", {u8}},        {"b16", {u16}},        {"b32", {u32}},          {"b64", {u64}},
      {"u8", {u8}},        {"u16", {u16}},        {"u32", {u32}},          {"u64", {u64}},
      {"s8", {i8}},        {"s16", {i16}},        {"s32", {i32}},          {"s64", {i64}},
      {"f16", {f16}},      {"bf16", {bf16}},      {"f32", {f32}},          {"f64", {f64}},
      {"f16x2", {f16, 2}}, {"bf16x2", {bf16, 2}}, {"e4m3x2", {e4m3, 2}},   {"e5m2x2", {e5m2, 2}},
      {"u16x2", {u16, 2}}, {"s16x2", {i16, 2}},   {"pred", {u32, 1, true}}};
  const auto found = kTypes.find(name);
  return found == kTypes.end() ? std::nullopt : std::optional(found->second);
}

Modifiers::Modifiers(const std::string& opcode) : words_(split(opcode, '.')) {
  name_ = words_.front();
  words_.erase(words_.begin());
}

bool Modifiers::take(std::string_view word) {
  const auto found = std::ranges::find(words_, word);
  if (found == words_.end()) return false;
  words_.erase(found);
  return true;
}

std::optional<std::size_t> Modifiers::take_one(std::initializer_list<std::string_view> words) {
  for (const std::string_view& word : words) {
    if (take(word)) return &word - words.begin();
  }
  return std::nullopt;
}

void Modifiers::ignore(std::initializer_list<std::string_view> starts) {
  for (const std::string_view start : starts) {
    std::erase_if(words_, [&](const std::string& word) {
      return start.ends_with(':') ? word.starts_with(start) : word == start;
    });
  }
}

PackedType Modifiers::take_type() {
  for (auto word = words_.begin(); word != words_.end(); ++word) {
    if (const auto type = type_named(*word)) {
      words_.erase(word);
      return *type;
    }
  }
  throw NotCovered();
}

Lowering::Lowering(const Module& module, const Launch& launch, const SimulatorOptions& options,
                   LoweredKernel& made)
    : module_(module),
      launch_(launch),
      options_(options),
      made_(made),
      program_(made.program),
      build_(made.program) {}

void Lowering::run(const std::string& symbol) {
  program_.name = launch_.code.source.name;
  program_.model = MemoryModel::cuda;
  name_files();
  if (!module_.routines.contains(symbol))
    throw InputError("{} has no kernel {}", program_.name, symbol);
  kernel_ = &module_.routines.at(symbol);
  made_.parameters = kernel_->parameters.size();
  carry_ = build_.variable(Scalar::u32);
  frame_ = build_.variable(Scalar::u32);
  build_.assign(frame_, {});
  const Label start = survey(symbol).entry;
  reserve_stack();
  build_.jump(start);
  // A callee lies before its callers, so the lanes that skip a call wait for those that make it.
  for (Callee* callee : callees_first_) lower_routine(*callee);
  build_.finish({options_.variation.floats.fuses, options_.traced.has_value()});
}

// The toolkit's headers are left out, so that a finding names the user's line.
void Lowering::name_files() {
  namespace fs = std::filesystem;
  const Code& code = launch_.code;
  program_.files = {{code.source.name, code.source.text}};
  if (code.compiler == Compiler::none) files_[0] = 0;
  for (const auto& [number, name] : module_.files) {
    const auto has_its_name = [&name = name](const Source& source) {
      return fs::path(source.name).filename() == fs::path(name).filename();
    };
    const auto holds_it = [&name = name](const std::string& folder) {
      std::error_code ignored;
      return fs::weakly_canonical(name, ignored)
          .string()
          .starts_with(fs::weakly_canonical(fs::absolute(folder), ignored).string());
    };
    const auto header = std::ranges::find_if(code.headers, has_its_name);
    std::error_code ignored;
    if (has_its_name(code.source)) {
      files_[number] = 0;
      continue;
    }
    if (header != code.headers.end()) {
      program_.files.push_back({header->name, header->text});
    } else if (code.compiler == Compiler::none) {
      program_.files.push_back({name});
    } else if (fs::is_regular_file(name, ignored) &&
               std::ranges::any_of(code.include_folders, holds_it)) {
      program_.files.push_back(
          {fs::proximate(name).string(), std::string(text_of(read_file(name, kMaxSourceBytes)))});
    } else {
      continue;
    }
    files_[number] = static_cast<u32>(program_.files.size() - 1);
  }
}

u32 Lowering::place_for(u32 line) {
  std::vector<u32> chain;
  for (; line != 0 && !places_.contains(line); line = module_.lines[line].caller)
    chain.push_back(line);
  u32 place = line == 0 ? 0 : places_[line];
  std::ranges::reverse(chain);
  for (const u32 inner : chain) {
    const Line& at = module_.lines[inner];
    if (files_.contains(at.file) && at.line != 0) {
      build_.at({files_[at.file], at.line, place});
      place = build_.place();
    }
    places_[inner] = place;
  }
  return place;
}

void Lowering::lower_statement() {
  const Label after = build_.label();
  if (at_->guard) {
    const Label guarded = build_.label();
    build_.branch(predicate(*at_->guard), guarded, after);
    build_.start(guarded);
  }
  const std::size_t before = program_.code.size();
  try {
    modifiers_ = Modifiers(at_->opcode);
    lower_operation();
    if (!modifiers_.all_taken()) throw NotCovered();
  } catch (const NotCovered&) {
    if (modifiers_.name() != "call") program_.code.resize(before);
    const Place& place = program_.places[build_.place()];
    const std::string what =
        modifiers_.name() == "call" ? "a call of " + join(targets_of(*at_)) : at_->opcode;
    build_.emit({.op = Op::give_up,
                 .immediate = build_.text(
                     fmt::format("the simulator does not cover {}, which {}{} uses", what,
                                 program_.files[place.file].name,
                                 place.line == 0 ? "" : fmt::format(":{}", place.line)))});
  }
  if (at_->guard) build_.start(after);
}

void Lowering::lower_operation() {
  const std::string& name = modifiers_.name();
  if (name == "call") return lower_call();
  if (name == "trap" || name == "brkpt")
    return build_.emit({.op = Op::trap, .immediate = build_.text("traps")});
  if (name == "nanosleep" || name == "prefetch" || name == "prefetchu" ||
      at_->opcode.starts_with("cp.async.bulk.prefetch")) {
    modifiers_ = Modifiers("");
    return;
  }
  if (lower_memory() || lower_warp() || lower_matrix() || lower_mbarrier()) return;
  if (name == "cvt" && modifiers_.take("tf32")) return lower_to_tf32();
  if (name == "vabsdiff2" || name == "vabsdiff4") return lower_differences();
  const PackedType type = modifiers_.take_type();
  if (name == "cvt")
    return modifiers_.take("pack") ? lower_packing(type.scalar) : lower_conversion(type);
  const bool is_covered = lower_bits(type) || lower_comparison(type) ||
                          (is_float(type.scalar) ? lower_float(type) : lower_integer(type));
  if (!is_covered) throw NotCovered();
}

}  // namespace ptx

LoweredKernel lower_kernel(std::string_view ptx, const std::string& symbol, const Launch& launch,
                           const SimulatorOptions& options) {
  const ptx::Module module = ptx::parse(ptx, launch.code.source.name);
  LoweredKernel made;
  try {
    ptx::Lowering(module, launch, options, made).run(symbol);
  } catch (const std::out_of_range&) {
    throw InputError("the PTX of {} has an instruction whose operands do not fit it",
                     launch.code.source.name);
  } catch (const ptx::NotCovered&) {
    throw Unsupported("the simulator does not cover a declaration in {}", launch.code.source.name);
  }
  return made;
}

}  // namespace lanewise::sim
