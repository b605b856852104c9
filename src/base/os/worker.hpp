#pragma once

#include <functional>
#include <string>
#include <vector>

#include "base/json.hpp"

namespace jx {

// GPU work runs in a worker: a fresh process that takes one request and gives one result. The
// parent never touches CUDA, so it outlives a crash or a hang and holds no GPU memory.

using ActivityListener = std::function<void(const std::string& activity)>;

/// Runs `command` and blocks until it has ended. A worker that says nothing for `silence_limit_us`
/// is killed. An interrupt is passed on, and the worker has a few seconds to give its result.
/// With no result, throws the worker's own Error, or a WorkerCrash.
std::string run_worker(const std::vector<std::string>& command, const std::string& request,
                       double silence_limit_us, const ActivityListener& listener);

/// The command that starts this same program as a worker.
std::vector<std::string> worker_command(const std::string& job);

/// Has this same program do `job` as a worker.
Json ask_worker(const std::string& job, const Json& request, double silence_limit_us,
                const ActivityListener& listener);

/// The worker's side. Requests, activities and results hold no line break.
using WorkerJob =
    std::function<std::string(const std::string& request, const ActivityListener& tell)>;
Exit serve_parent(const WorkerJob& job);

}  // namespace jx
