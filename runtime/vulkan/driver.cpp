#include "runtime/vulkan/driver.hpp"

#include "runtime/vulkan/tables.hpp"

namespace lanewise::runtime::icd {

Driver::Driver(Simulation& of_process)
    : simulation(of_process),
      profile(Profile::named(of_process.settings().profile)),
      mapped(of_process),
      hazards(of_process, mapped) {}

void Driver::report(FindingKind kind, const std::string& text) const {
  simulation.report(Finding{.kind = kind, .message = fmt::format("{} {}", call, text)});
}

VkResult Driver::report_exception() const {
  try {
    throw;
  } catch (const InvalidCall& fault) {
    report(FindingKind::invalid_call, fault.what());
    return VK_ERROR_UNKNOWN;
  } catch (const OutOfMemory&) {
    return VK_ERROR_OUT_OF_DEVICE_MEMORY;
  } catch (const std::exception& cause) {
    simulation.not_covered(fmt::format("{}: {}", call, cause.what()));
    return VK_ERROR_FEATURE_NOT_PRESENT;
  }
}

void Driver::hold_to_profile(const std::string& user, const Demands& demands) const {
  std::vector<Finding> findings = profile.exceeded_by(demands);
  for (Finding& finding : findings) finding.message = user + ": " + finding.message;
  simulation.report(findings);
}

Driver& driver() {
  // Never destroyed, since the program's own destructors may still call us.
  static auto* const only = new Driver(*Simulation::of_process(Api::vulkan));
  return *only;
}

void refuse(std::string_view command) {
  // What cannot be created can be destroyed only as a null handle, which is allowed.
  if (command.starts_with("vkDestroy")) return;
  driver().simulation.not_covered(fmt::format("{} is not simulated", command));
}

}  // namespace lanewise::runtime::icd
