#pragma once

#include "core/model/call.hpp"

namespace jx {

constexpr const char* kTryGuardJob = "try-guard";

/// Whether the first GPU can use a pinned or a managed page that the CPU has protected. One that
/// uses the CPU's page tables, as Thor does, may not. It blocks, and may fault the GPU, so it is
/// for a worker.
bool gpu_ignores_protection(MemoryKind memory);

/// The same from a worker, whose crash or hang is a no.
bool gpu_ignores_protection_in_worker(MemoryKind memory);

}  // namespace jx
