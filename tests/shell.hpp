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

  // What a page logs in Chromium, on a screen of 390 pixels, with that script of the tests' added.
  std::vector<std::string> driven(const std::string& page, const std::string& script);
  bool has_chromium() { return shell("command -v chromium | grep -v ^/snap/").code == 0; }
  static constexpr const char* kNoChromium =
      "chromium is not on PATH, or is a snap, which cannot read the test's folder";

  Json json(const std::string& file);
  Report report(const std::string& file);

  TempFolder folder;
};

}  // namespace lanewise::test
