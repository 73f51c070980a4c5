#pragma once

#include "common/worker/worker.hpp"
#include "verify/search/search.hpp"

namespace lanewise {

// The search, made in a worker. A timeout or a crash is thrown.
Searched search(Worker& worker, const Case& request, const SearchOptions& options,
                Worker::Seconds timeout);

// The worker's end of that.
Calls search_calls();

}  // namespace lanewise
