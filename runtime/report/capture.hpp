#pragma once

// --capture: one launch as a pair, with its real inputs, and its outputs as `expected`.

#include "runtime/report/captured_arguments.hpp"

namespace lanewise::runtime {

// Equal for launches of the same code with the same constants, in any process.
std::size_t digest_of(const ProgramLaunch& launch);

class Capture {
 public:
  // Before the launch, which must record its footprint.
  Capture(sim::Session& session, const ProgramLaunch& launch);
  Capture(const Capture&) = delete;
  Capture& operator=(const Capture&) = delete;
  ~Capture();

  // After it, in a new folder under `root`. Throws Unsupported if no manifest can say what it did.
  void write(const sim::LaunchResult& result, const std::filesystem::path& root);

 private:
  enum class Order { fixed, permuted, unsettled };

  struct Held {
    std::string name;
    ElementType type;
    sim::Range range;
    sim::Address before = 0;  // a copy, which keeps what is unset
    bool is_read = false;
    bool is_written = false;
    bool is_overwritten = false;  // all of it
    Order order = Order::fixed;
    std::optional<ImageShape> image;
  };

  void hold(const CapturedPointer& pointer);
  void hold_image(const CapturedPointer& pointer);
  static bool is_image_of(const Held& buffer, const CapturedPointer& pointer);
  void follow(const sim::Footprint& footprint);
  void try_other_schedules();
  [[nodiscard]] sim::Address copy_of(sim::Range range) const;
  [[nodiscard]] Bytes bytes_at(sim::Address address, u64 size) const;
  [[nodiscard]] std::string write_buffer(const Held& buffer,
                                         const std::filesystem::path& folder) const;
  [[nodiscard]] std::string spelling(const CapturedValue& value) const;
  [[nodiscard]] std::string write_pass(const std::filesystem::path& folder) const;

  sim::Session& session_;
  const ProgramLaunch& launch_;
  CapturedArguments arguments_;
  std::vector<Held> buffers_;
  std::map<std::string, ImageShape> samplers_;  // that stand alone, each as an image of one texel
};

}  // namespace lanewise::runtime
