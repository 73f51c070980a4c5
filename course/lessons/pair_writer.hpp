#pragma once

// Writes a built-in plan as the tables and the files of a pair.

#include "course/lessons/copy_out.hpp"

namespace lanewise {

struct CopyForm {
  std::optional<u32> width;  // The shaders require subgroups of that size.
  bool is_assignment = false;
  PerApi<bool> sides{true, true};
  std::optional<std::map<std::string, std::string>> fills;  // by buffer, in place of its contents
  Settings sizes;                                           // those that are params
  std::map<std::size_t, std::string> rules;  // expressions, by their place in `numbers`
};

// "fill" and "range" for each input that can be drawn at random.
std::map<std::string, std::string> random_fills(const Plan& plan);

// With `hides_port`, a lesson's naive and portable shaders have one name.
std::string copied_name(const Source& source, bool hides_port);

class PairWriter {
 public:
  PairWriter(const Plan& plan, CopyForm form);

  std::string tables;
  PairFiles files;
  std::vector<u64> numbers;  // the counts, grids and whole arguments, in the order written

 private:
  std::string number_text(u64 number, bool is_quoted = true);
  std::string argument_text(const Argument& argument);
  std::vector<std::string> geometry_lines(const Launch& launch);
  std::string side_lines(const Code& code, Api api);
  void add_array(std::string_view key, const std::string& path, const Buffer& buffer,
                 const Data& data);
  void add_buffer(const Buffer& buffer);
  void add_pass(const Pass& pass);

  CopyForm form_;
};

}  // namespace lanewise
