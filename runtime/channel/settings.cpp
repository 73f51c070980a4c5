#include "runtime/channel/settings.hpp"

#include <array>

#include "common/io/files.hpp"
#include "common/result/json_fields.hpp"
#include "common/text.hpp"

namespace lanewise {

template <>
struct Codec<runtime::TracedLaunch> {
  static void each(auto& traced, auto&& field) {
    field("block", traced.warp.block);
    field("warp", traced.warp.warp);
    field("kernel", traced.kernel);
    field("launch", traced.launch);
  }
};

template <>
struct Codec<runtime::RunSettings> {
  static void each(auto& settings, auto&& field) {
    field("lanes", settings.lanes);
    field("vendor", settings.vendor);
    field("profile", settings.profile);
    field("seed", settings.seed);
    field("only", settings.only);
    field("first", settings.first);
    field("capture", settings.capture);
    field("validate", settings.validate);
    field("traced", settings.traced);
    field("limits", settings.limits);
    field("skips_kernels", settings.skips_kernels);
    field("is_weak", settings.is_weak);
  }
};

namespace runtime {

const Vendor& Vendor::named(std::string_view name) {
  static constexpr std::array<Vendor, 7> kVendors{{{"none", 0, 32},
                                                   {"nvidia", 0x10de, 32},
                                                   {"amd", 0x1002, 64},
                                                   {"intel", 0x8086, 16},
                                                   {"apple", 0x106b, 32},
                                                   {"arm", 0x13b5, 16},
                                                   {"qualcomm", 0x5143, 64}}};
  std::vector<std::string> names;
  for (const Vendor& vendor : kVendors) {
    if (vendor.name == name) return vendor;
    names.emplace_back(vendor.name);
  }
  throw InputError("--vendor cannot be '{}'; it takes one of {}", name, join(names));
}

// As CBOR, since a path need not be UTF-8.
void RunSettings::write(const std::filesystem::path& folder) const {
  const std::vector<u8> bytes = Json::to_cbor(write_value(*this));
  write_file(folder / "settings", {std::as_bytes(std::span(bytes))});
}

RunSettings RunSettings::read(const std::filesystem::path& folder) {
  return read_value<RunSettings>(Json::from_cbor(text_of(read_own_file(folder / "settings"))));
}

}  // namespace runtime
}  // namespace lanewise
