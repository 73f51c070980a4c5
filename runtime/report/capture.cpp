#include "runtime/report/capture.hpp"

#include <fmt/ranges.h>

#include "common/io/files.hpp"
#include "common/io/npy.hpp"
#include "common/text.hpp"

namespace lanewise::runtime {
namespace {

namespace fs = std::filesystem;

u64 end_of(sim::Range range) { return range.address + range.size; }

std::string_view code_of(const ProgramLaunch& launch) {
  if (const auto* kernel = std::get_if<KernelOrigin>(&launch.origin)) return kernel->ptx;
  return text_of(
      std::as_bytes(std::span(std::get<ShaderOrigin>(launch.origin).shader->module().words())));
}

// Fit for a file, and for a key of the manifest.
std::string plain_name(std::string_view text) {
  constexpr std::size_t kLongest = 60;
  std::string name;
  for (const char letter : text.substr(0, kLongest)) {
    const bool is_plain = std::isalnum(static_cast<unsigned char>(letter)) != 0;
    if (is_plain || (!name.empty() && name.back() != '_')) name += is_plain ? letter : '_';
  }
  if (name.ends_with('_')) name.pop_back();
  return name.empty() || name == "null" || std::isalpha(name.front()) == 0 ? "x" + name : name;
}

std::string in_quotes(std::string_view text) {
  std::string quoted = "\"";
  for (const char letter : text) {
    const bool is_special =
        letter == '"' || letter == '\\' || static_cast<unsigned char>(letter) < ' ';
    quoted += is_special ? fmt::format("\\u{:04x}", int{letter}) : std::string(1, letter);
  }
  return quoted + '"';
}

std::string number_text(Element number) {
  if (number.type.is_float()) return fmt::format("{:#}", static_cast<double>(number.value()));
  if (number.value() > INT64_MAX) throw Unsupported("a manifest has no integers from 2^63 on");
  return std::to_string(static_cast<i64>(number.value()));
}

fs::path new_folder(const fs::path& root, const std::string& name) {
  std::error_code error;
  fs::create_directories(root, error);
  for (u32 copy = 1; !error; ++copy) {
    fs::path folder = root / (copy == 1 ? name : fmt::format("{}-{}", name, copy));
    if (fs::create_directory(folder, error)) return folder;
  }
  throw EnvironmentError("cannot create a folder in {}: {}", root.string(), error.message());
}

std::vector<u64> sorted_elements(const Bytes& bytes, ElementType type) {
  std::vector<u64> elements(bytes.size() / type.size);
  for (std::size_t i = 0; i < elements.size(); ++i) elements[i] = Element::at(type, bytes, i).bits;
  std::ranges::sort(elements);
  return elements;
}

std::string shader_keys(const ShaderOrigin& origin) {
  std::vector<std::string> constants;
  for (const auto& [id, value] : origin.shader->specialization())
    constants.push_back(fmt::format("{} = \"{}\"", id, number_text(value)));
  std::string keys = ", entry = " + in_quotes(origin.shader->entry_name());
  if (!constants.empty()) keys += fmt::format(", constants = {{ {} }}", join(constants));
  if (origin.required_lanes) keys += fmt::format(", subgroup_size = {}", *origin.required_lanes);
  return keys;
}

}  // namespace

std::size_t digest_of(const ProgramLaunch& launch) {
  std::string key =
      fmt::format("{} {}", std::hash<std::string_view>()(code_of(launch)), launch.name);
  if (const auto* kernel = std::get_if<KernelOrigin>(&launch.origin)) key += kernel->symbol;
  if (const auto* origin = std::get_if<ShaderOrigin>(&launch.origin)) {
    for (const auto& [id, value] : origin->shader->specialization())
      key += fmt::format(" {} {}", id, value.bits);
  }
  return std::hash<std::string>()(key);
}

Capture::Capture(sim::Session& session, const ProgramLaunch& launch)
    : session_(session), launch_(launch), arguments_(arguments_of(launch, session.memory())) {
  for (const CapturedArgument& argument : arguments_.arguments) {
    for (const CapturedValue& value : argument.values) {
      if (const auto* pointer = std::get_if<CapturedPointer>(&value)) hold(*pointer);
    }
  }
  for (const auto& [name, pointer] : arguments_.constant_memory) hold(pointer);
  for (Held& buffer : buffers_) buffer.before = copy_of(buffer.range);
}

Capture::~Capture() {
  for (const Held& buffer : buffers_) session_.memory().free(buffer.before);
}

// Ranges that overlap become one buffer, of bytes unless all of them start at an element.
void Capture::hold(const CapturedPointer& pointer) {
  if (pointer.image) return hold_image(pointer);
  if (pointer.address == 0) return;
  Held joined{plain_name(pointer.name), pointer.type, pointer.reach};
  std::vector<u64> edges{pointer.address, pointer.reach.address, end_of(pointer.reach)};
  std::erase_if(buffers_, [&](const Held& other) {
    if (other.range.address >= end_of(pointer.reach) ||
        pointer.reach.address >= end_of(other.range))
      return false;
    if (other.image) throw Unsupported("{} is both an image and a buffer", other.name);
    const u64 begin = std::min(joined.range.address, other.range.address);
    joined = {other.name,
              other.type.size < joined.type.size ? other.type : joined.type,
              {begin, std::max(end_of(joined.range), end_of(other.range)) - begin}};
    edges.insert(edges.end(), {other.range.address, end_of(other.range)});
    return true;
  });
  for (const u64 edge : edges) {
    if ((edge - joined.range.address) % joined.type.size != 0) joined.type = ElementType::of<u8>();
  }
  while (std::ranges::count(buffers_, joined.name, &Held::name) > 0) joined.name += '_';
  buffers_.push_back(std::move(joined));
}

// An image that is only read may be given twice, with two samplers.
void Capture::hold_image(const CapturedPointer& pointer) {
  if (pointer.address == 0) {
    samplers_[plain_name(pointer.name) + "_sampler"] = pointer.image.value();
    return;
  }
  if (std::ranges::any_of(buffers_, [&](const Held& other) { return is_image_of(other, pointer); }))
    return;
  Held held{.name = plain_name(pointer.name),
            .type = pointer.type,
            .range = pointer.reach,
            .image = pointer.image};
  while (std::ranges::count(buffers_, held.name, &Held::name) > 0) held.name += '_';
  buffers_.push_back(std::move(held));
}

bool Capture::is_image_of(const Held& buffer, const CapturedPointer& pointer) {
  return buffer.image && pointer.image && buffer.range.address == pointer.address &&
         buffer.image->spelling() == pointer.image->spelling();
}

sim::Address Capture::copy_of(sim::Range range) const {
  const sim::Address copy = session_.memory().allocate({"a captured copy", range.size});
  session_.memory().copy(copy, range);
  return copy;
}

Bytes Capture::bytes_at(sim::Address address, u64 size) const {
  Bytes bytes(size);
  session_.memory().read(address, bytes);
  return bytes;
}

void Capture::follow(const sim::Footprint& footprint) {
  sim::ByteSet read;
  sim::ByteSet written;
  for (const sim::Touched& touched : footprint) {
    if (touched.writes) written |= touched.bytes;
    if (!touched.writes || touched.is_atomic) read |= touched.bytes;
  }
  sim::ByteSet outside = read;
  outside |= written;
  for (Held& buffer : buffers_) {
    buffer.is_read = read.first_within(buffer.range.address, end_of(buffer.range)).has_value();
    buffer.is_written =
        written.first_within(buffer.range.address, end_of(buffer.range)).has_value();
    const auto overlaps = [&](const Held& other) {
      return other.range.address < end_of(buffer.range) &&
             buffer.range.address < end_of(other.range);
    };
    if (buffer.is_written && std::ranges::count_if(buffers_, overlaps) > 1)
      throw Unsupported("it writes {}, which it is given in two ways", buffer.name);
    sim::ByteSet whole;
    whole.add(buffer.range.address, end_of(buffer.range));
    outside -= whole;
    buffer.is_overwritten = (whole -= written).empty();
  }
  for (const auto& [begin, end] : outside.intervals()) {
    const auto holds_it = [&, first = begin](const sim::LaunchArgument& argument) {
      const auto* range = std::get_if<sim::Range>(&argument);  // of constants that are spelt out
      return range != nullptr && first >= range->address && first < end_of(*range);
    };
    const sim::Allocation& allocation = *session_.memory().near(begin);
    // What is freed by now was the launch's own: the grid's barrier, or a piece of the heap.
    const bool is_of_the_code =
        allocation.window.space == sim::Space::constant || allocation.is_freed;
    if (!is_of_the_code && std::ranges::none_of(launch_.request.arguments, holds_it))
      throw Unsupported("it uses {}, which is none of its arguments", allocation.name);
  }
}

// Runs it again from the same memory, and then puts back what the real launch left.
void Capture::try_other_schedules() {
  sim::AddressSpace& memory = session_.memory();
  std::vector<std::pair<Held*, sim::Address>> afters;
  for (Held& buffer : buffers_) {
    if (buffer.is_written) afters.emplace_back(&buffer, copy_of(buffer.range));
  }
  sim::LaunchRequest request = launch_.request;
  request.is_watched = request.records_footprint = false;
  for (const Schedule schedule : {Schedule::backward, Schedule::seeded}) {
    for (const auto& [buffer, after] : afters)
      memory.copy(buffer->range.address, {buffer->before, buffer->range.size});
    request.schedule = schedule;
    if (session_.launch(request).ending != sim::Ending::finished) continue;
    for (const auto& [buffer, after] : afters) {
      const Bytes real = bytes_at(after, buffer->range.size);
      const Bytes other = bytes_at(buffer->range.address, buffer->range.size);
      if (real == other) continue;
      const bool is_permuted =
          sorted_elements(real, buffer->type) == sorted_elements(other, buffer->type);
      buffer->order = std::max(buffer->order, is_permuted ? Order::permuted : Order::unsettled);
    }
  }
  for (const auto& [buffer, after] : afters) {
    memory.copy(buffer->range.address, {after, buffer->range.size});
    memory.free(after);
  }
}

std::string Capture::write_buffer(const Held& buffer, const fs::path& folder) const {
  const u64 count = buffer.range.size / buffer.type.size;
  std::string table = fmt::format("[buffers.{}]\n", buffer.name);
  table += buffer.image ? fmt::format("image = {}\n", buffer.image->spelling())
                        : fmt::format("type = \"{}\"\ncount = {}\n", buffer.type.name(), count);
  const auto add_file = [&](const char* key, const std::string& file, sim::Address address) {
    write_npy(folder / file, {buffer.type, buffer.image ? buffer.image->shape() : Shape{count},
                              std::make_shared<Bytes>(bytes_at(address, buffer.range.size))});
    table += fmt::format("{} = \"{}\"\n", key, file);
  };
  if (buffer.is_read || !buffer.is_overwritten)
    add_file("file", buffer.name + ".npy", buffer.before);
  if (!buffer.is_written) return table;
  if (buffer.order == Order::unsettled)
    return table + "scratch = true  # It depends on the schedule.\n";
  table += "output = true\n";
  if (buffer.order == Order::permuted) table += "compare = \"permutation\"\n";
  add_file("expected", buffer.name + ".expected.npy", buffer.range.address);
  return table;
}

std::string Capture::spelling(const CapturedValue& value) const {
  if (const auto* number = std::get_if<Element>(&value))
    return fmt::format("\"{}:{}\"", number->type.name(), number_text(*number));
  const auto& pointer = std::get<CapturedPointer>(value);
  if (pointer.image && pointer.address == 0)
    return in_quotes(plain_name(pointer.name) + "_sampler");
  for (const Held& buffer : buffers_) {
    if (is_image_of(buffer, pointer)) return in_quotes(buffer.name);
    if (buffer.image || pointer.image || pointer.reach.address < buffer.range.address ||
        pointer.reach.address >= end_of(buffer.range))
      continue;
    const u64 offset = (pointer.address - buffer.range.address) / buffer.type.size;
    return fmt::format("\"{}{}{}\"", pointer.is_address ? "addr:" : "", buffer.name,
                       offset == 0 ? "" : fmt::format("+{}", offset));
  }
  return "\"null\"";
}

std::string Capture::write_pass(const fs::path& folder) const {
  const sim::LaunchRequest& request = launch_.request;
  const auto* shader = std::get_if<ShaderOrigin>(&launch_.origin);
  const std::string file = plain_name(launch_.name) + (shader != nullptr ? ".spv" : ".ptx");
  write_file(folder / file, {bytes_of(code_of(launch_))});

  std::string keys =
      shader != nullptr ? shader_keys(*shader) : ", kernel = " + in_quotes(arguments_.kernel);
  if (request.shared_bytes > 0) keys += fmt::format(", shared_bytes = {}", request.shared_bytes);
  std::vector<std::string> parts;
  parts.reserve(arguments_.constant_memory.size());
  for (const auto& [name, pointer] : arguments_.constant_memory)
    parts.push_back(fmt::format("{} = {}", in_quotes(name), spelling(pointer)));
  if (!parts.empty()) keys += fmt::format(", constants = {{ {} }}", join(parts));

  std::vector<std::string> arguments;
  for (const CapturedArgument& argument : arguments_.arguments) {
    parts.clear();
    for (const CapturedValue& value : argument.values) parts.push_back(spelling(value));
    arguments.push_back(argument.is_struct ? fmt::format("[{}]", join(parts)) : parts.front());
  }
  const auto list = [](Dim3 size) { return fmt::format("[{}, {}, {}]", size.x, size.y, size.z); };
  return fmt::format("[[pass]]\n{} = {{ file = \"{}\"{} }}\ngrid = {}\nblock = {}\nargs = [{}]\n",
                     shader != nullptr ? "glsl" : "cuda", file, keys, list(request.grid),
                     list(request.block), join(arguments));
}

void Capture::write(const sim::LaunchResult& result, const fs::path& root) {
  if (result.ending != sim::Ending::finished) throw Unsupported("its first launch did not finish");
  if (launch_.request.first_block != Dim3{0, 0, 0})
    throw Unsupported("a manifest has no dispatch with a base");
  follow(result.footprint);
  if (std::ranges::any_of(launch_.request.kernel->program->accesses, &sim::Access::is_atomic))
    try_other_schedules();

  const fs::path folder = new_folder(root, plain_name(launch_.name));
  try {
    std::string manifest = "# Captured by `lanewise simulate`.\n";
    const sim::Kernel& kernel = *launch_.request.kernel;
    // The program may have fitted such a shader's constants to the width.
    if (std::holds_alternative<ShaderOrigin>(launch_.origin) && kernel.program->uses_subgroups)
      manifest += fmt::format("lanes = [{}]\n", kernel.width);
    for (const Held& buffer : buffers_) manifest += '\n' + write_buffer(buffer, folder);
    for (const auto& [name, shape] : samplers_)
      manifest += fmt::format("\n[buffers.{}]\nimage = {}\nfill = 0\n", name, shape.spelling());
    manifest += '\n' + write_pass(folder);
    write_file(folder / "pair.toml", {bytes_of(manifest)});
  } catch (const Error&) {
    std::error_code ignored;
    fs::remove_all(folder, ignored);
    throw;
  }
}

}  // namespace lanewise::runtime
