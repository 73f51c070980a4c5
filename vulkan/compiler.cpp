#include "vulkan/compiler.hpp"

#include <glslang/build_info.h>

#include <algorithm>
#include <cstring>
#include <deque>
#include <shaderc/shaderc.hpp>

#include "common/error.hpp"
#include "common/io/cache.hpp"

namespace lanewise::vulkan {
namespace {

class HeaderFinder final : public shaderc::CompileOptions::IncluderInterface {
 public:
  explicit HeaderFinder(std::span<const Source> headers) : headers_(headers) {}

  shaderc_include_result* GetInclude(const char* name, shaderc_include_type /*type*/,
                                     const char* /*includer*/, std::size_t /*depth*/) override {
    static const Source kNotFound{"", "no such file"};  // An empty name is how shaderc is told.
    const auto found = std::ranges::find(headers_, name, &Source::name);
    const Source& header = found == headers_.end() ? kNotFound : *found;
    return &answers_.emplace_back(shaderc_include_result{
        header.name.data(), header.name.size(), header.text.data(), header.text.size(), nullptr});
  }

  void ReleaseInclude(shaderc_include_result* /*answer*/) override {}

 private:
  std::span<const Source> headers_;
  std::deque<shaderc_include_result> answers_;
};

std::string run_compiler(const Code& code) {
  shaderc::CompileOptions options;
  options.SetTargetEnvironment(shaderc_target_env_vulkan, shaderc_env_version_vulkan_1_2);
  options.SetIncluder(std::make_unique<HeaderFinder>(code.headers));
  for (const auto& [name, value] : code.defines) options.AddMacroDefinition(name, value);

  static const shaderc::Compiler compiler;
  const auto result = compiler.CompileGlslToSpv(code.source.text, shaderc_compute_shader,
                                                code.source.name.c_str(), options);
  if (result.GetCompilationStatus() != shaderc_compilation_status_success) {
    throw InputError("{} does not compile:\n{}", code.source.name, result.GetErrorMessage());
  }
  return {reinterpret_cast<const char*>(result.cbegin()),
          reinterpret_cast<const char*>(result.cend())};
}

}  // namespace

std::string compiler_version() {
  return fmt::format("shaderc with glslang {}.{}.{}", GLSLANG_VERSION_MAJOR, GLSLANG_VERSION_MINOR,
                     GLSLANG_VERSION_PATCH);
}

Spirv compile(const Code& code) {
  const std::string bytes = cached(fmt::format("{} {}\nvulkan1.2\n{}", compiler_version(),
                                               LANEWISE_SHADERC_HASH, code.fingerprint()),
                                   [&] { return run_compiler(code); });
  Spirv words(bytes.size() / sizeof(Spirv::value_type));
  std::memcpy(words.data(), bytes.data(), bytes.size());
  return words;
}

}  // namespace lanewise::vulkan
