#pragma once

#include <string>

#include "common/result/json.hpp"
#include "tests/support.hpp"

namespace lanewise::test {

// Runs the program as a user would, in a folder of its own.
class Shell : public testing::Test {
 protected:
  struct Outcome {
    int code = 0;
    std::string out;
    std::string err;
  };

  // `script` goes to bash, where `lanewise` is the program under test.
  Outcome shell(const std::string& script);
  Outcome lanewise(const std::string& arguments) { return shell("lanewise " + arguments); }

  Json json(const std::string& file);
  Report report(const std::string& file);

  TempFolder folder;
};

}  // namespace lanewise::test
