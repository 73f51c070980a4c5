#include "report/disassembly/calls.hpp"

#include "common/worker/messages.hpp"

namespace lanewise {

template <>
struct Codec<SelectionOptions> {
  static void each(auto& options, auto&& field) {
    field("what", options.what);
    field("sets", options.sets);
    field("timed", options.timed);
  }
};

template <>
struct Codec<Figure> {
  static void each(auto& figure, auto&& field) {
    field("name", figure.name);
    field("value", figure.value);
  }
};

template <>
struct Codec<Disassembly> {
  static void each(auto& code, auto&& field) {
    field("what", code.what);
    field("pass", code.pass);
    field("kernel", code.kernel);
    field("side", code.side);
    field("text", code.text);
    field("problem", code.problem);
    field("figures", code.figures);
  }
};

std::vector<Disassembly> disassemble(Worker worker, const SelectionOptions& selection,
                                     bool for_radv) {
  constexpr Worker::Seconds kForAWholeCourse{1800};
  const Json argument{{"selection", write_value(selection)},
                      {"device", write_value(worker.options())},
                      {"for radv", for_radv}};
  return read_value<std::vector<Disassembly>>(
      worker.call("disassemble", argument, kForAWholeCourse));
}

Calls disassembly_calls() {
  Calls calls;
  calls["disassemble"] = [](Serving& serving, const Json& argument) {
    const Selection selection(read_value<SelectionOptions>(argument.at("selection")));
    if (argument.at("for radv") == true)
      return write_value(disassemble_for_radv(serving.languages, selection));
    return write_value(disassemble(serving.languages,
                                   read_value<DeviceOptions>(argument.at("device")), selection));
  };
  return calls;
}

}  // namespace lanewise
