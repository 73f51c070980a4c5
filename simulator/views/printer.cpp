#include "simulator/views/printer.hpp"

#include <fmt/printf.h>

#include "common/text.hpp"
#include "simulator/detectors/wording.hpp"

namespace lanewise::sim {
namespace {

// One conversion of a format, such as %5.2f, or GLSL's %v3f for a vector.
struct Conversion {
  std::string flags;  // with the width and the precision
  u32 components = 1;
  bool is_long = false;
  char letter = 0;

  [[nodiscard]] bool is_real() const {
    return std::string_view("aAeEfFgG").find(letter) != std::string_view::npos;
  }
};

// Takes it from the start of `format`, which is just past the %.
Conversion take_conversion(std::string_view& format) {
  const auto take = [&](std::string_view letters) {
    const std::string_view taken = format.substr(0, format.find_first_not_of(letters));
    format.remove_prefix(taken.size());
    return taken;
  };
  Conversion made{std::string(take("-+ #0123456789."))};
  if (!take("v").empty())
    made.components =
        static_cast<u32>(std::clamp<i64>(parse_integer(take("234")).value_or(1), 1, 4));
  made.is_long = take("hlzjt").find_first_not_of('h') != std::string_view::npos;
  if (format.empty()) return made;
  made.letter = format.front();
  format.remove_prefix(1);
  if (format.starts_with('l') && made.letter == 'u' && !made.is_long) {  // GLSL's %ul
    made.is_long = true;
    format.remove_prefix(1);
  }
  return made;
}

// One lane's arguments. A shader's are operands, and a kernel's lie in memory.
class Arguments {
 public:
  Arguments(const Step& step, u32 lane) : step_(step), lane_(lane) {}

  [[nodiscard]] std::string format() const {
    return is_cuda() ? text_at(step_, lane_, operand(0))
                     : step_.grid.program->text_of(step_.instruction());
  }

  std::string next(const Conversion& conversion) {
    constexpr std::size_t kLongestFlags = 8;
    const auto [type, bits] = take(conversion);
    const std::string lead = "%" + conversion.flags;
    const auto width = parse_integer(conversion.flags.substr(0, conversion.flags.find('.')));
    if (conversion.flags.size() > kLongestFlags || std::abs(width.value_or(0)) > 1000)
      return lead + conversion.letter;
    try {
      if (conversion.is_real())
        return fmt::sprintf(lead + conversion.letter,
                            to_double(is_float(type) ? type : Scalar::f32, bits));
      switch (conversion.letter) {
        case 's': return fmt::sprintf(lead + 's', text_at(step_, lane_, bits));
        case 'c': return fmt::sprintf(lead + 'c', static_cast<char>(bits));
        case 'p': return fmt::format("{:#x}", bits);
        case 'd':
        case 'i':
          return fmt::sprintf(lead + "lld", is_signed(type) || bits_of(type) >= 32
                                                ? signed_value(type, bits)
                                                : static_cast<i64>(bits));
        default: return fmt::sprintf(lead + "ll" + conversion.letter, bits);
      }
    } catch (const fmt::format_error&) {
      return lead + conversion.letter;
    }
  }

 private:
  [[nodiscard]] bool is_cuda() const { return step_.grid.program->is_cuda(); }

  [[nodiscard]] u64 operand(std::size_t index) const {
    const Registers& in = step_.instruction().in;
    return index < in.size() ? step_.subgroup.registers.get(in[index], lane_) : 0;
  }

  std::pair<Scalar, u64> take(const Conversion& conversion) {
    if (!is_cuda()) {
      position_ += 2;
      return {static_cast<Scalar>(operand(position_ - 2)), operand(position_ - 1)};
    }
    const bool is_wide = conversion.is_long || conversion.letter == 's' || conversion.letter == 'p';
    const Scalar type = conversion.is_real() ? Scalar::f64 : is_wide ? Scalar::u64 : Scalar::u32;
    const std::size_t size = bits_of(type) / 8;
    position_ = round_up(position_, size) + size;
    const auto bytes = bytes_at(step_, lane_, operand(1) + position_ - size);
    return {type, bytes.size() < size ? 0 : read_number(bytes.data(), size)};
  }

  const Step& step_;
  u32 lane_;
  std::size_t position_ = 0;
};

std::string formatted(Arguments arguments) {
  const std::string whole = arguments.format();
  std::string text;
  for (std::string_view format = whole; !format.empty();) {
    const char letter = format.front();
    format.remove_prefix(1);
    const Conversion conversion = letter == '%' ? take_conversion(format) : Conversion{};
    if (conversion.letter == 0 || conversion.letter == '%') {
      text += letter;
      continue;
    }
    for (u32 i = 0; i < conversion.components; ++i)
      text += (i == 0 ? "" : ", ") + arguments.next(conversion);
  }
  return text;
}

}  // namespace

void Printer::printed(const Step& step) {
  step.lanes.for_each([&](u32 lane) {
    if (calls_.size() < most_calls_) {
      calls_.push_back(
          {step.block.number, step.grid.threads[step.slot(lane)], formatted({step, lane})});
    } else {
      ++left_out_;
    }
  });
}

}  // namespace lanewise::sim
