#pragma once

#include <string>

#include "core/analysis/split.hpp"
#include "core/model/catalogue.hpp"

namespace jx {

/// A host call that blocked until data had arrived.
struct BlockingCall {
  std::string description;  ///< "the pageable copy"
  double call_us = 0;
  Split split;
  bool copies = true;  ///< False for a sync on memory that the CPU reads in place.
};

/// " (inference 91%, upload 7%)", or nothing.
std::string shares_of_wait(const Split& split);

/// Whether most of the call, and enough to mislead a person, is waiting for earlier GPU work.
bool is_mostly_wait(const BlockingCall& call);

/// Says where the call's time belongs: `wait-billed-to-copy` if it is mostly wait, and otherwise
/// `call-split`.
Finding explain_blocking_call(const BlockingCall& call, Framework framework = Framework::Script);

}  // namespace jx
