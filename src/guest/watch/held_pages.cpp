#include "guest/watch/held_pages.hpp"

namespace jx {
namespace {

/// A tensor has the start of its block, and nothing uses the rest of that page.
AddressRange with_padding(AddressRange held, const Allocation& buffer) {
  constexpr std::size_t kSmallestBlock = 512;
  const std::size_t bytes = buffer.range.size();
  if (buffer.is_rounded_up && held.begin == buffer.id() &&
      (held.size() > bytes / 2 || bytes <= kSmallestBlock))
    held.end = page_start(held.end + page_bytes() - 1);
  return held;
}

}  // namespace

void HeldPages::change(const Access& access, Protection protection, bool is_claim) {
  const Allocation* buffer = access.bytes == 0 ? nullptr : space_.find(access.buffer);
  if (buffer == nullptr) return;
  const AddressRange guarded = guarded_part(*buffer);
  if (guarded.empty()) return;
  const AddressRange all = AddressRange::of(buffer->id() + access.offset, access.bytes);
  const auto change_whole = [&](AddressRange pages) {
    if (is_claim) log_.count(Counted::SharedPages, guard_.claim(pages, protection));
    if (!is_claim) guard_.unclaim(pages, protection);
  };
  if (access.pitch != 0) {
    if (is_claim) log_.count(Counted::PartlyHeldPages);
    for (Address row = all.begin; row < all.end && access.width >= page_bytes();
         row += access.pitch)
      change_whole(AddressRange::of(row, access.width).within(guarded).whole_pages());
    return;
  }
  const AddressRange held = with_padding(all, *buffer).within(guarded);
  const AddressRange whole = held.whole_pages();
  change_whole(whole);
  change_part({held.within({held.begin, whole.begin}), protection}, is_claim);
  if (whole.begin <= whole.end)
    change_part({held.within({whole.end, held.end}), protection}, is_claim);
}

void HeldPages::change_part(const Claim& part, bool is_claim) {
  if (part.range.empty()) return;
  const Address page = page_start(part.range.begin);
  SharedPage& shared = shared_[page];
  const auto key = [](const Claim& claim) {
    return std::make_tuple(claim.range.begin, claim.range.end, claim.protection);
  };
  const auto place =
      std::lower_bound(shared.claims.begin(), shared.claims.end(), part,
                       [&](const Claim& a, const Claim& b) { return key(a) < key(b); });
  if (is_claim) {
    shared.claims.insert(place, part);
  } else if (place != shared.claims.end()) {
    shared.claims.erase(place);
  }
  review(page);
  if (!is_claim) return;
  guard_.rearm(part.range);
  if (shared.granted < part.protection) log_.count(Counted::PartlyHeldPages);
}

bool HeldPages::is_covered(Address page, const SharedPage& shared, Protection protection) const {
  const AddressRange whole = AddressRange::of(page, page_bytes());
  for (const Allocation* buffer : space_.host_visible_in(whole)) {
    AddressRange rest = buffer->range.within(whole);
    for (auto claim = shared.claims.begin();
         claim != shared.claims.end() && claim->range.begin <= rest.begin; ++claim) {
      if (claim->protection >= protection) rest.begin = std::max(rest.begin, claim->range.end);
    }
    if (!rest.empty()) return false;
  }
  return true;
}

void HeldPages::review(Address page) {
  const auto found = shared_.find(page);
  if (found == shared_.end()) return;
  SharedPage& shared = found->second;
  Protection due = Protection::Open;
  for (const Protection protection : {Protection::ReadOnly, Protection::Closed}) {
    if (!shared.claims.empty() && is_covered(page, shared, protection)) due = protection;
  }
  const AddressRange whole = AddressRange::of(page, page_bytes());
  if (due != shared.granted) {
    if (due != Protection::Open) log_.count(Counted::SharedPages, guard_.claim(whole, due));
    if (shared.granted != Protection::Open) guard_.unclaim(whole, shared.granted);
    shared.granted = due;
  }
  if (shared.claims.empty()) shared_.erase(found);
}

void HeldPages::note_neighbour(AddressRange range) {
  review(page_start(range.begin));
  review(page_start(range.end - 1));
}

}  // namespace jx
