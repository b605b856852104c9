#pragma once

#include <optional>

#include "base/json.hpp"
#include "core/model/span.hpp"

namespace jx {

/// The steps of one frame of the mask pipeline, in order. Graph stands for the four before it,
/// where they are replayed as one.
enum class Stage { Upload, Preprocess, Inference, Postprocess, Graph, Transfer, Consume, Send };

template <>
struct EnumNames<Stage> {
  static constexpr const char* kWhat = "stage";
  static std::vector<std::string> names() {
    return {"upload", "preprocess", "inference", "post-process",
            "graph",  "transfer",   "consume",   "send"};
  }
};

struct StageTiming {
  Stage stage = Stage::Upload;
  Span host;                ///< What a CPU timer round the stage's calls sees.
  std::optional<Span> gpu;  ///< Between CUDA events; none where the GPU has no part.
};

void map_json(Json& json, Span& span);
void map_json(Json& json, StageTiming& timing);

}  // namespace jx
