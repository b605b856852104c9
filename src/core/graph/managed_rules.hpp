#pragma once

#include "core/graph/holds.hpp"

namespace jx {

/// Who may touch managed memory where concurrentManagedAccess is 0: every Jetson before Thor.
/// Each check comes after its call has been enqueued.
class ManagedRules {
 public:
  ManagedRules(const StreamOrder& order, const Holds& holds) : order_(order), holds_(holds) {}

  void allocate(const Call& call);
  void free(Id buffer) { attachments_.erase(buffer); }
  void attach(const Call& call, Position position, Effects& effects);
  void check_kernel(Id stream, Id buffer, Effects& effects) const;
  void check_host(Id buffer, Effects& effects) const;
  bool shuts_out_host(Id buffer) const;

 private:
  struct Change {
    Attachment attachment;
    Position position;
    std::uint32_t site;
  };

  /// An attach takes effect in stream order, so until it is known to have done so the one before it
  /// may still hold. Returns every attachment that may hold, given which are known to be done.
  template <class IsDone>
  std::vector<Change> possible(Id buffer, IsDone is_done) const;
  std::vector<Change> as_host_knows(Id buffer) const;

  /// Whether any of these attachments lets the kernel's stream have the buffer.
  static bool gives_to(const std::vector<Change>& changes, const Hold& kernel);

  const StreamOrder& order_;
  const Holds& holds_;
  std::map<Id, std::vector<Change>> attachments_;
};

}  // namespace jx
