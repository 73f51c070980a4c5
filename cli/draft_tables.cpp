#include "cli/draft_tables.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "common/data/record.hpp"
#include "common/text.hpp"
#include "report/text/escape.hpp"
#include "verify/pair/expression.hpp"
#include "verify/pair/toml.hpp"

namespace lanewise::cli {
namespace {

using enum Operand::Kind;

constexpr i64 kGuessedSize = 1000;
constexpr i64 kGuessedWidth = 100;
constexpr i64 kGuessedHeight = 60;
constexpr std::size_t kMostNamedMembers = 64;  // A longer struct's are written as numbers.

// A scalar with no name is 0.
std::string argument_text(const Operand& operand) {
  if (operand.kind == buffer) return toml_string(operand.name);
  if (operand.kind == scalar) {
    return toml_string(operand.type.name() + ":" + (operand.name.empty() ? "0" : operand.name));
  }
  std::vector<std::string> members;
  std::ranges::transform(operand.members, std::back_inserter(members), argument_text);
  return "[" + join(members) + "]";
}

// So that "n_cols" meets "ncols".
bool is_same_name(std::string one, std::string other) {
  std::erase(one, '_');
  std::erase(other, '_');
  return in_lower_case(one) == in_lower_case(other);
}

bool is_size(const Operand& operand) {
  return operand.kind == scalar && !operand.type.is_float() && operand.type.size >= 4;
}

// "w" calls "W" and "in_w", and "width" also calls "imageWidth".
bool is_called(const std::string& written, const std::string& usual) {
  const std::string name = in_lower_case(written);
  return name == usual || name.ends_with(usual.size() > 3 ? usual : '_' + usual);
}

bool is_pitch(const Operand& param) {
  return is_called(param.name, "pitch") || is_called(param.name, "stride");
}

// A shader often packs into words what its kernel gives a type of its own.
void reconcile(Operand& declared, const Operand& kernels) {
  if (kernels.image && !declared.image)
    declared.doubt = "the kernel takes it as an object, so it needs `image`";
  if (kernels.image || declared.image) return;
  if (declared.type == kernels.type || declared.type.record != nullptr) return;
  if (!kernels.doubt.empty()) {
    declared.doubt = kernels.doubt;
  } else if (declared.type.is_float() && !kernels.type.is_float()) {
    declared.doubt = "the kernel has " + kernels.type.name();
  } else {
    declared.doubt = "the shader has " + declared.type.name();
    // The count is to be enough for either side.
    declared.components = std::max(
        kernels.components, ceil_div(declared.components * declared.type.size, kernels.type.size));
    declared.type = kernels.type;
  }
}

// With one axis it has a texel for each element, and with three it has one slice.
std::string image_line(const Operand& operand, std::vector<std::string> size) {
  const Operand::Image& image = operand.image.value();
  if (image.axes == 1) size = {join(size, " * ")};
  std::ranges::transform(size, size.begin(), toml_string);
  size.resize(image.axes, "1");
  return fmt::format("image = {{ format = \"{}\", size = [{}]{} }}  # CHECK{}\n",
                     image.format->name, join(size),
                     image.is_texel_buffer ? ", memory = \"linear\"" : "",
                     operand.doubt.empty() ? "" : ": " + operand.doubt);
}

// As C lays it out.
std::size_t struct_size(const Operand& whole) {
  std::size_t size = 0;
  std::size_t alignment = 1;
  for (const Operand& member : whole.members) {
    size = round_up(size, member.type.size) + member.type.size;
    alignment = std::max(alignment, member.type.size);
  }
  return round_up(size, alignment);
}

// Whether the shader's `offered` could be passed as the kernel's `wanted`.
bool is_compatible(const Operand& wanted, const Operand& offered) {
  if (wanted.kind != offered.kind) return false;
  if (wanted.kind == buffer) return wanted.is_written || offered.is_read;
  if (wanted.kind == aggregate) return struct_size(wanted) == struct_size(offered);
  return wanted.type.is_float() ? offered.type.is_float()
                                : !offered.type.is_float() && is_size(wanted) == is_size(offered);
}

}  // namespace

DraftTables::DraftTables(const std::vector<Operand>* kernel, const std::vector<Operand>* shader,
                         bool is_2d) {
  if (shader != nullptr) {
    // The size is sooner a push constant than a member of a uniform block.
    offers_.resize(shader->size());
    for (const Operand::Kind kind : {scalar, aggregate, buffer}) {
      for (std::size_t i = 0; i < shader->size(); ++i) {
        if ((*shader)[i].kind == kind) offers_[i] = {declare((*shader)[i])};
      }
    }
    for (const Offer& offer : offers_) args.vulkan.push_back(argument_text(offer.operand));
  }
  if (kernel != nullptr) match_kernel(*kernel);
  if (is_2d) choose_width_and_height();
  if (extents_.empty()) invented_.insert(declare({.name = "n"}).name);
}

// By name, or else the first integers. An image's params often have a prefix, as in "src_width".
void DraftTables::choose_width_and_height() {
  constexpr std::array kUsualNames{"width w cols ncols columns nx x n",
                                   "height h rows nrows ny y m"};
  extents_.assign(2, "");
  const auto choose = [&](std::size_t axis, const std::function<bool(const Operand&)>& suits) {
    for (const Operand& param : params_) {
      if (extents_[axis].empty() && is_size(param) && param.name != extents_[1 - axis] &&
          suits(param))
        extents_[axis] = param.name;
    }
  };
  const auto is_fourth_of_vector = [&](const std::string& name) {
    return name.ends_with("_w") &&
           std::ranges::count(params_, name.substr(0, name.size() - 1) + 'z', &Operand::name) > 0;
  };
  for (const std::size_t axis : {0, 1}) {
    for (const std::string& usual : split(kUsualNames.at(axis), ' ')) {
      choose(axis, [&](const Operand& param) {
        return is_called(param.name, usual) && !is_fourth_of_vector(param.name);
      });
    }
  }
  for (const std::size_t axis : {0, 1}) {
    choose(axis, [](const Operand& param) { return !is_pitch(param); });
    if (!extents_[axis].empty()) continue;
    extents_[axis] = declare({.name = axis == 0 ? "width" : "height"}).name;
    invented_.insert(extents_[axis]);
  }
}

bool DraftTables::follows_the_width(const Operand& param) const {
  return extents_.size() == 2 && !param.type.is_float() && is_pitch(param) &&
         std::ranges::count(extents_, param.name) == 0;
}

std::string DraftTables::guess_for(const Operand& param) const {
  if (param.type.is_float()) return literal(1.0);
  if (follows_the_width(param)) return toml_string(extents_[0]);
  if (std::ranges::count(extents_, param.name) == 0) return literal(i64{1});
  const i64 extent = extents_.size() == 1        ? kGuessedSize
                     : param.name == extents_[0] ? kGuessedWidth
                                                 : kGuessedHeight;
  if (invented_.contains(param.name)) return literal(extent);
  return fmt::format("{{ value = {}, min = 1 }}", extent);
}

// By name, then by position if the sides have equally many of a kind, and then by role.
void DraftTables::match_kernel(const std::vector<Operand>& kernel) {
  std::vector<std::optional<Operand>> taken;
  taken.reserve(kernel.size());
  for (const Operand& wanted : kernel) {
    taken.push_back(take(
        wanted, [&](const Operand& offered) { return is_same_name(wanted.name, offered.name); }));
  }
  const bool shader_has_buffers = !buffers_.empty();
  for (std::size_t i = 0; i < kernel.size(); ++i) {
    const Operand& wanted = kernel[i];
    const auto is_like = [&](const Offer& offer) { return offer.operand.kind == wanted.kind; };
    const bool are_as_many = std::ranges::count(kernel, wanted.kind, &Operand::kind) ==
                             std::ranges::count_if(offers_, is_like);
    if (!taken[i]) {
      taken[i] = take(wanted, [&](const Operand& offered) {
        return are_as_many ||
               (wanted.kind == buffer ? wanted.is_written == offered.is_written
                                      : !extents_.empty() && offered.name == extents_[0]);
      });
    }
    const bool is_optional = wanted.kind == buffer && shader_has_buffers && !wanted.is_written;
    args.cuda.push_back(argument_text(taken[i]      ? *taken[i]
                                      : is_optional ? Operand{buffer, "null"}
                                                    : declare(wanted)));
  }
}

std::optional<Operand> DraftTables::take(const Operand& wanted,
                                         const std::function<bool(const Operand&)>& suits) {
  for (Offer& offer : offers_) {
    if (offer.is_taken || !is_compatible(wanted, offer.operand) || !suits(offer.operand)) continue;
    offer.is_taken = true;
    if (wanted.kind == buffer)
      reconcile(*std::ranges::find(buffers_, offer.operand.name, &Operand::name), wanted);
    Operand taken = offer.operand;
    taken.type = wanted.type;
    return taken;
  }
  return std::nullopt;
}

// The first integer is taken for the size.
Operand DraftTables::declare(Operand operand) {
  if (operand.kind == aggregate) {
    for (Operand& member : operand.members) {
      if (operand.members.size() > kMostNamedMembers) member.name.clear();
      if (!member.name.empty()) member = declare(member);
    }
    return operand;
  }
  operand.name = unique_name(operand.name);
  if (operand.kind == buffer) return buffers_.emplace_back(operand);
  if (extents_.empty() && is_size(operand)) extents_ = {operand.name};
  return params_.emplace_back(operand);
}

std::string DraftTables::unique_name(std::string name) {
  std::ranges::replace_if(
      name, [](unsigned char letter) { return std::isalnum(letter) == 0; }, '_');
  if (!is_identifier(name)) name = "v" + name;
  while (is_reserved(name) || name == "null" || !names_.insert(name).second) name += '_';
  return name;
}

std::string DraftTables::text() const {
  std::string text = "[params]  # CHECK: the values and their limits are guesses.\n";
  for (const bool is_derived : {false, true}) {
    for (const Operand& param : params_) {
      if (follows_the_width(param) == is_derived)
        text += fmt::format("{} = {}\n", param.name, guess_for(param));
    }
  }
  if (buffers_.empty()) text += "\n[buffers]\n";
  for (const Operand& each : buffers_) {
    text += fmt::format("\n[buffers.{}]\n", each.name);
    text += each.image ? image_line(each, extents_)
                       : fmt::format(
                             "type = {}{}\ncount = \"{}{}\"  # CHECK\n",
                             each.type.record != nullptr ? spelling_of(each.type)
                                                         : toml_string(each.type.name()),
                             each.doubt.empty() ? "" : "  # CHECK: " + terminal_escaped(each.doubt),
                             join(extents_, " * "),
                             each.components == 1 ? "" : fmt::format(" * {}", each.components));
    if (each.is_read) text += "fill = \"random\"\n";
    if (!each.is_written) continue;
    text += each.is_read ? "output = true  # CHECK: it may be both read and written.\n"
                         : "output = true\n";
  }
  return text;
}

}  // namespace lanewise::cli
