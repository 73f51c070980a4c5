#include "vulkan/compiler.hpp"

#include <glslang/build_info.h>

#include <algorithm>
#include <deque>
#include <shaderc/shaderc.hpp>
#include <spirv-tools/libspirv.hpp>
#include <spirv_cross/spirv.hpp>

#include "common/error.hpp"
#include "common/io/files.hpp"
#include "common/text.hpp"

namespace lanewise::vulkan {
namespace {

class HeaderFinder final : public shaderc::CompileOptions::IncluderInterface {
 public:
  explicit HeaderFinder(const Code& code) : code_(code) {}

  shaderc_include_result* GetInclude(const char* name, shaderc_include_type /*type*/,
                                     const char* includer, std::size_t depth) override {
    const Source& header = headers_.emplace_back(find(name, includer, depth));
    return &answers_.emplace_back(shaderc_include_result{
        header.name.data(), header.name.size(), header.text.data(), header.text.size(), nullptr});
  }

  void ReleaseInclude(shaderc_include_result* /*answer*/) override {}

 private:
  // An empty name tells shaderc that the text is an error message.
  [[nodiscard]] Source find(const std::string& name, const std::string& includer,
                            std::size_t depth) const {
    constexpr std::size_t kMaxDepth = 32;
    if (depth > kMaxDepth) return {"", "the includes go round in a circle; add a guard"};
    const auto files = code_.find_included(name, includer);
    if (files.empty()) {
      const auto embedded = std::ranges::find(code_.headers, name, &Source::name);
      return embedded != code_.headers.end() ? *embedded : Source{"", "no such file"};
    }
    try {
      return {files[0].string(), read_text_file(files[0], kMaxSourceBytes)};
    } catch (const Error& error) {
      return {"", error.what()};
    }
  }

  const Code& code_;
  std::deque<Source> headers_;
  std::deque<shaderc_include_result> answers_;
};

Spirv words_of(std::string_view bytes) {
  Spirv words(bytes.size() / sizeof(Spirv::value_type));
  bytes.copy(reinterpret_cast<char*>(words.data()), words.size() * sizeof(Spirv::value_type));
  return words;
}

// A driver may do anything with invalid code, so it never sees any.
Spirv validated(const Source& source) {
  Spirv words = words_of(source.text);
  std::string cause = "it does not hold whole little-endian words of SPIR-V";
  spvtools::SpirvTools tools(SPV_ENV_VULKAN_1_3);
  tools.SetMessageConsumer([&](auto, const char*, const auto&, const char* text) { cause = text; });
  spvtools::ValidatorOptions options;
  options.SetScalarBlockLayout(true);
  options.SetAllowLocalSizeId(true);
  if (source.text.size() % 4 != 0 || words.empty() || words[0] != spv::MagicNumber ||
      !tools.Validate(words.data(), words.size(), options)) {
    throw InputError("{} is not valid SPIR-V for Vulkan: {}; compile it again", source.name,
                     trimmed(cause));
  }
  return words;
}

std::string run_compiler(const Code& code) {
  shaderc::CompileOptions options;
  options.SetTargetEnvironment(shaderc_target_env_vulkan,
                               shaderc_env_version_vulkan_1_0 | code.vulkan_minor << 12);
  options.SetIncluder(std::make_unique<HeaderFinder>(code));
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
  if (code.compiler == Compiler::none) return validated(code.source);
  return words_of(code.compiled(compiler_version() + LANEWISE_SHADERC_HASH,
                                [&] { return run_compiler(code); }));
}

}  // namespace lanewise::vulkan
