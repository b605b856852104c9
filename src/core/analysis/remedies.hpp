#pragma once

#include "core/analysis/trace_summary.hpp"

namespace jx {

enum class Remedy {
  TimeWithEvents,
  PinDownload,
  PinUpload,
  ReadManaged,  ///< In place of PinDownload, where the CPU reads pinned memory uncached.
  BatchCopies,
  AllocateOnce,
  SyncOwnStream,
  BlockingWait,
  UseGraphs,
  FindFault,
};

/// In the language and framework of the line, with the sync that it makes necessary.
std::string remedy_for(Remedy remedy, const LineTotals& line);

}  // namespace jx
