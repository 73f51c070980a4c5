#include "vulkan/frontend/compiler.hpp"

#include <glslang/build_info.h>

#include <algorithm>
#include <deque>
#include <shaderc/shaderc.hpp>
#include <spirv-tools/libspirv.hpp>

#include "common/error.hpp"
#include "common/io/files.hpp"
#include "common/plan/macros.hpp"
#include "common/text.hpp"
#include "common/version.hpp"
#include "vulkan/frontend/hlsl.hpp"
#include "vulkan/frontend/hlsl_compiler.hpp"
#include "vulkan/frontend/hlsl_source.hpp"
#include "vulkan/frontend/module.hpp"
#include "vulkan/frontend/prologue.hpp"

namespace lanewise::vulkan {
namespace {

class HeaderFinder final : public shaderc::CompileOptions::IncluderInterface {
 public:
  HeaderFinder(const Code& code, Dependencies& dependencies)
      : code_(code), dependencies_(dependencies) {}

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
    if (code_.preamble && name == kPreambleName) return preamble_of(code_);
    for (const std::filesystem::path& place : code_.places_for(name, includer)) {
      dependencies_.files.insert(place);
      std::error_code ignored;
      if (!std::filesystem::is_regular_file(place, ignored)) continue;
      try {
        return {place.string(), read_text_file(place, kMaxSourceBytes)};
      } catch (const Error& error) {
        return {"", error.what()};
      }
    }
    const auto embedded = std::ranges::find(code_.headers, name, &Source::name);
    return embedded != code_.headers.end() ? *embedded : Source{"", "no such file"};
  }

  const Code& code_;
  Dependencies& dependencies_;
  std::deque<Source> headers_;
  std::deque<shaderc_include_result> answers_;
};

Spirv words_of(std::string_view bytes) {
  Spirv words(bytes.size() / sizeof(Spirv::value_type));
  bytes.copy(reinterpret_cast<char*>(words.data()), words.size() * sizeof(Spirv::value_type));
  return words;
}

// Debian 12's toolchain is older than cooperative matrices, bf16, fp8 and much else.
constexpr bool kIsOldToolchain = GLSLANG_VERSION_MAJOR < 16;

[[noreturn]] void fail_as_too_new(const std::string& file, std::string_view what) {
  throw InputError(
      "{} uses {}, which {} does not know; for a current toolchain, put micromamba, mamba or conda "
      "on PATH or set VULKAN_SDK, and build again",
      file, what, compiler_version());
}

// The extensions that a module declares come before anything that an old parser could stop at.
std::string declared_extensions(const Spirv& words) {
  std::vector<std::string> names;
  for (std::size_t at = kHeaderWords; at < words.size();) {
    const std::size_t size = words[at] >> spv::WordCountShift;
    if (size == 0 || size > words.size() - at) break;
    if ((words[at] & spv::OpCodeMask) == spv::OpExtension) {
      names.push_back(Instruction{.operands = std::span(words).subspan(at + 1, size - 1)}.text(0));
    }
    at += size;
  }
  return names.empty() ? "no extension" : join(names);
}

// A driver may do anything with invalid code, so it never sees any.
Spirv validated(const Source& source) {
  Spirv words = words_of(source.text);
  std::string cause = "it does not hold whole little-endian words of SPIR-V";
  spvtools::SpirvTools tools(SPV_ENV_VULKAN_1_3);
  tools.SetMessageConsumer([&](auto, const char*, const auto&, const char* text) { cause = text; });
  spvtools::ValidatorOptions options;
  options.SetScalarBlockLayout(true);
  options.SetWorkgroupScalarBlockLayout(true);
  options.SetAllowLocalSizeId(true);
  if (source.text.size() % 4 != 0 || words.empty() || words[0] != spv::MagicNumber ||
      !tools.Validate(words.data(), words.size(), options)) {
    if (cause.starts_with("Invalid capability operand")) {
      const std::string what = fmt::format(
          "the capability{} (of {})", cause.substr(cause.rfind(' ')), declared_extensions(words));
      if (kIsOldToolchain) fail_as_too_new(source.name, what);
      throw Unsupported("{} uses {}, which {} does not know", source.name, what,
                        compiler_version());
    }
    throw InputError("{} is not valid SPIR-V for Vulkan: {}; compile it again", source.name,
                     trimmed(cause));
  }
  return words;
}

// Before the compiler sees it, which would print thousands of lines of its own declarations.
void require_compute_version(const Source& source) {
  constexpr int kFirstWithCompute = 310;
  if (version_line(source.text).number >= kFirstWithCompute) return;
  throw InputError("{}:1: error: its first line must be `#version 450` or later", source.name);
}

[[noreturn]] void fail_to_compile(const Code& code, const std::string& log,
                                  const std::string& preprocessed) {
  constexpr std::string_view kUnknown = "extension not supported: ";
  if (const std::size_t at = log.find(kUnknown); kIsOldToolchain && at != std::string::npos) {
    fail_as_too_new(code.source.name, split(log.substr(at + kUnknown.size()), '\n').front());
  }
  if (const auto names = undeclared_macros(preprocessed); !names.empty())
    throw UndefinedMacros(code, log, names);
  throw InputError("{} does not compile:\n{}", code.source.name, log);
}

bool is_hlsl(const Code& code) { return code.source.name.ends_with(".hlsl"); }

std::string run_compiler(const Code& code, Dependencies& dependencies) {
  std::string text = composed_text(code);
  shaderc::CompileOptions options;
  options.SetGenerateDebugInfo();
  std::uint32_t vulkan_minor = code.vulkan_minor;
  if (is_hlsl(code)) {
    // An old compiler declares HLSL's buffers in a way that later SPIR-V forbids.
    if (kIsOldToolchain) vulkan_minor = std::min(vulkan_minor, 1U);
    options.SetSourceLanguage(shaderc_source_language_hlsl);
    options.SetHlslOffsets(true);
    options.SetAutoBindUniforms(true);
  } else {
    require_compute_version({code.source.name, text});
  }
  options.SetTargetEnvironment(shaderc_target_env_vulkan,
                               shaderc_env_version_vulkan_1_0 | vulkan_minor << 12);
  options.SetIncluder(std::make_unique<HeaderFinder>(code, dependencies));
  for (const auto& [name, value] : code.defines) options.AddMacroDefinition(name, value);

  static const shaderc::Compiler compiler;
  const auto preprocessed = [&] {
    const auto expanded =
        compiler.PreprocessGlsl(text, shaderc_compute_shader, code.source.name.c_str(), options);
    return std::string(expanded.cbegin(), expanded.cend());
  };
  if (!is_hlsl(code) && !code.include_folders.empty() &&
      preprocessed().find("local_size_") == std::string::npos) {
    text = composed_text(code, true);
  }
  const auto result = compiler.CompileGlslToSpv(
      text, shaderc_compute_shader, code.source.name.c_str(),
      code.entry_point.empty() ? "main" : code.entry_point.c_str(), options);
  // For an entry point that HLSL lacks, an old compiler only warns, and makes an empty one.
  if (result.GetErrorMessage().find("Entry point not found") != std::string::npos &&
      result.GetNumErrors() == 0) {
    throw InputError("{} has no function '{}'; name its entry point with `entry`", code.source.name,
                     code.entry_point.empty() ? "main" : code.entry_point);
  }
  if (result.GetCompilationStatus() != shaderc_compilation_status_success) {
    // This also reads the headers after the error, so that no output replaces them.
    fail_to_compile(code, result.GetErrorMessage(), preprocessed());
  }
  Spirv words(result.cbegin(), result.cend());
  if (is_hlsl(code)) {
    if (const auto amended = amended_hlsl(preprocessed(), code.source.name))
      words = compile_amended_hlsl(*amended, code, vulkan_minor);
  }
  return std::string(text_of(std::as_bytes(std::span(words))));
}

}  // namespace

bool compiles_cooperative_matrices() { return !kIsOldToolchain; }

std::string compiler_version() {
  return fmt::format("shaderc with glslang {}.{}.{}, from {}", GLSLANG_VERSION_MAJOR,
                     GLSLANG_VERSION_MINOR, GLSLANG_VERSION_PATCH, toolchain());
}

Spirv compile(const Code& code) {
  if (code.compiler == Compiler::none) return validated(code.source);
  Spirv words =
      words_of(code.compiled(fmt::format("{} {} HLSL 2021", compiler_version(), toolchain_digest()),
                             [&](Dependencies& read) { return run_compiler(code, read); }));
  return is_hlsl(code) ? with_meanings_of_hlsl(std::move(words), code.source.name) : words;
}

}  // namespace lanewise::vulkan
