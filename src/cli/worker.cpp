#include "base/format.hpp"
#include "cli/commands.hpp"
#include "gpu/open_gpu.hpp"
#include "measure/jobs.hpp"

namespace jx {
namespace {

template <class Request, class Result>
Exit serve(Result (*job)(const Request&, const OpenGpu&, const ActivityListener&)) {
  return serve_parent([&](const std::string& request, const ActivityListener& tell) {
    return to_json(job(Json::parse(request).as<Request>(), open_gpu, tell)).dump_line();
  });
}

}  // namespace

Exit run_as_worker(const std::string& job) {
  if (job == kPrepareJob) return serve(prepare_bench);
  if (job == kRunJob) return serve(run_bench_once);
  throw InputError(strf("unknown job '{}'", job));
}

}  // namespace jx
