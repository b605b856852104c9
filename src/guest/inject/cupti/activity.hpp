#pragma once

namespace jx::inject {

/// Has CUPTI time every kernel, copy and memset, and queues their records as they come. CUPTI keeps
/// back any buffer that has unfinished work in it.
bool start_activity();

}  // namespace jx::inject
