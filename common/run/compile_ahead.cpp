#include "common/run/compile_ahead.hpp"

#include "common/data/parallel.hpp"
#include "common/run/run_case.hpp"

namespace lanewise {
namespace {

void try_compile(OpenDevice& opened, const Case& request) {
  try {
    if (!variant_of(request).compiles_ahead) return;
    const Plan plan = plan_case(request, opened.device());
    for (const Api api : kApis) {
      if (Backend* backend = opened.backend(api)) backend->compile_ahead(plan);
    }
  } catch (const std::exception&) {
    // The case meets the same failure when it runs, and reports it.
  }
}

}  // namespace

void compile_ahead(OpenDevice& opened, std::span<const Case> cases) {
  parallel_ranges(cases.size(), 2, [&](std::size_t begin, std::size_t end) {
    for (const Case& request : cases.subspan(begin, end - begin)) try_compile(opened, request);
  });
}

}  // namespace lanewise
