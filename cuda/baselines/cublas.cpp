#include "cuda/baselines/cublas.hpp"

#include <library_types.h>

#include <array>
#include <bit>

#include "common/error.hpp"
#include "common/io/shared_library.hpp"
#include "cuda/frontend/nvrtc_library.hpp"

namespace lanewise::cuda {
namespace {

// As cublasLt.h declares them, which is not needed to build.
using LtHandle = void*;
using LtAlgorithm = std::array<u64, 8>;

struct LtSuggestion {
  LtAlgorithm algorithm;
  std::size_t workspace_bytes;
  int status;
  float waves;
  std::array<int, 4> reserved;
};

constexpr int kComputeF32 = 68;  // which allows no TF32
constexpr int kComputeI32 = 72;
constexpr int kTransposeFirst = 3;
constexpr int kMostWorkspace = 1;

class CublasLt {
 public:
  static const CublasLt& get() {
    static const CublasLt opened;
    return opened;
  }

  template <class... Args>
  void call(const char* name, Args... args) const {
    if (const int status = library_.function<int(Args...)>(name)(args...); status != 0) {
      throw Unsupported("{} failed with {}", name,
                        library_.function<const char*(int)>("cublasLtGetStatusName")(status));
    }
  }

  // What `cublasLt<kind>Create` makes. The library's own handle is named by an empty kind.
  template <class... Args>
  [[nodiscard]] std::shared_ptr<void> create(std::string_view kind, Args... args) const {
    LtHandle handle = nullptr;
    call(fmt::format("cublasLt{}Create", kind).c_str(), &handle, args...);
    return {handle,
            library_.function<int(LtHandle)>(fmt::format("cublasLt{}Destroy", kind).c_str())};
  }

  [[nodiscard]] std::string version() const {
    const std::size_t number = library_.function<std::size_t()>("cublasLtGetVersion")();
    return fmt::format("cuBLAS {}.{}.{}", number / 10000, number / 100 % 100, number % 100);
  }

 private:
  SharedLibrary library_{fmt::format("libcublasLt.so.{}", CUDART_VERSION / 1000), toolkit_roots()};
};

cudaDataType data_type(ElementType type) {
  if (!type.is_float()) return type.size == 1 ? CUDA_R_8I : CUDA_R_32I;
  if (type.size == 4) return CUDA_R_32F;
  return type.encoding == FloatEncoding::ieee ? CUDA_R_16F : CUDA_R_16BF;
}

// cuBLAS stores matrices by columns, and so sees ours transposed. It is asked for c' = b' a'.
std::vector<BaselineForm> product_forms(std::span<const Buffer> buffers, bool b_by_columns) {
  constexpr std::size_t kWorkspaceBytes = std::size_t{32} << 20;  // as advised for Hopper
  constexpr int kSuggestions = 4;
  const CublasLt& lt = CublasLt::get();
  const std::size_t b = b_by_columns ? 3 : 1;
  const auto layout = [&](const Buffer& matrix) {
    return lt.create("MatrixLayout", data_type(matrix.type), u64{matrix.shape[1]},
                     u64{matrix.shape[0]}, static_cast<i64>(matrix.shape[1]));
  };
  const std::array layouts{layout(buffers[b]), layout(buffers[0]), layout(buffers[2])};
  const ElementType sum = buffers[2].type;
  const auto handle = lt.create("");
  const auto product =
      lt.create("MatmulDesc", sum.is_float() ? kComputeF32 : kComputeI32, data_type(sum));
  const int transposed = b_by_columns ? 1 : 0;
  lt.call("cublasLtMatmulDescSetAttribute", product.get(), kTransposeFirst, &transposed,
          sizeof transposed);
  const auto preference = lt.create("MatmulPreference");
  lt.call("cublasLtMatmulPreferenceSetAttribute", preference.get(), kMostWorkspace,
          &kWorkspaceBytes, sizeof kWorkspaceBytes);

  std::array<LtSuggestion, kSuggestions> suggestions{};
  int count = 0;
  lt.call("cublasLtMatmulAlgoGetHeuristic", handle.get(), product.get(), layouts[0].get(),
          layouts[1].get(), layouts[2].get(), layouts[2].get(), preference.get(), kSuggestions,
          suggestions.data(), &count);

  const u32 one = sum.is_float() ? std::bit_cast<u32>(1.0F) : 1;
  const u32 zero = 0;
  std::vector<BaselineForm> forms;
  for (const LtSuggestion& suggestion : std::span(suggestions).first(count)) {
    forms.push_back(
        {fmt::format("b by {}, kernel {}", b_by_columns ? "columns" : "rows", forms.size() + 1),
         suggestion.workspace_bytes, [=, &lt](const BaselineCall& call) {
           lt.call("cublasLtMatmul", handle.get(), product.get(), &one, call.buffers[b],
                   layouts[0].get(), call.buffers[0], layouts[1].get(), &zero, call.buffers[2],
                   layouts[2].get(), call.buffers[2], layouts[2].get(), &suggestion.algorithm,
                   call.temporary, suggestion.workspace_bytes, call.stream);
           return cudaSuccess;
         }});
  }
  return forms;
}

}  // namespace

LibraryRoutine cublas_product(std::span<const Buffer> buffers) {
  LibraryRoutine routine{"cublasLtMatmul", CublasLt::get().version()};
  std::string refusal = "it has no kernel for these sizes";
  for (const bool b_by_columns : {false, true}) {
    try {
      std::ranges::move(product_forms(buffers, b_by_columns), std::back_inserter(routine.forms));
    } catch (const Unsupported& cause) {
      refusal = cause.what();  // Integers, for one, may have kernels for only one of the two.
    }
  }
  if (routine.forms.empty()) throw Unsupported("{}: {}", routine.build, refusal);
  return routine;
}

}  // namespace lanewise::cuda
