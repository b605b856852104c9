#pragma once

#include "guest/guard/page_guard.hpp"
#include "guest/watch/address_space.hpp"
#include "guest/watch/hazard_log.hpp"

namespace jx {

/// Has the guard protect a page only while every allocated byte on it is held. Any other byte may
/// be a mutex or an argument of a system call, which would fail on a protected page.
class HeldPages {
 public:
  HeldPages(PageGuard& guard, const AddressSpace& space, HazardLog& log)
      : guard_(guard), space_(space), log_(log) {}

  void claim(const Access& access, Protection protection) { change(access, protection, true); }
  void unclaim(const Access& access, Protection protection) { change(access, protection, false); }

  /// For memory that has just been allocated or freed, and may share a page with held bytes.
  void note_neighbour(AddressRange range);

 private:
  struct Claim {
    AddressRange range;
    Protection protection;
  };

  struct SharedPage {
    std::vector<Claim> claims;  ///< By address.
    Protection granted = Protection::Open;
  };

  void change(const Access& access, Protection protection, bool is_claim);
  void change_part(const Claim& part, bool is_claim);
  bool is_covered(Address page, const SharedPage& shared, Protection protection) const;
  void review(Address page);

  PageGuard& guard_;
  const AddressSpace& space_;
  HazardLog& log_;
  std::unordered_map<Address, SharedPage> shared_;
};

}  // namespace jx
