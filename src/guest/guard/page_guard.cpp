#include "guest/guard/page_guard.hpp"

#include <sys/mman.h>

namespace jx {
namespace {

constexpr std::size_t index_of(Protection protection) {
  return static_cast<std::size_t>(protection);
}

}  // namespace

Protection PageGuard::Page::claimed() const {
  if (claims[index_of(Protection::Closed)] > 0) return Protection::Closed;
  return claims[index_of(Protection::ReadOnly)] > 0 ? Protection::ReadOnly : Protection::Open;
}

Protection PageGuard::Page::due() const {
  if (loans[index_of(Protection::Open)] > 0) return Protection::Open;
  const bool lent = loans[index_of(Protection::ReadOnly)] > 0;
  return std::min({claimed(), relaxed_to, lent ? Protection::ReadOnly : Protection::Closed});
}

template <class Visit>
void PageGuard::for_each_page(AddressRange range, Visit visit) {
  if (range.empty()) return;
  const Address bytes = page_bytes();
  const Address last = (range.end - 1) / bytes;
  Block* block = nullptr;
  for (Address number = range.begin / bytes; number <= last; ++number) {
    if (block == nullptr || number % kPagesInBlock == 0) {
      std::unique_ptr<Block>& slot = blocks_[number / kPagesInBlock];
      if (!slot) slot = std::make_unique<Block>();
      block = slot.get();
    }
    visit((*block)[number % kPagesInBlock], AddressRange{number * bytes, (number + 1) * bytes});
  }
}

template <class Change>
bool PageGuard::update(AddressRange range, Change change) {
  AddressRange run;
  Protection run_protection = Protection::Open;
  bool all_done = true;
  for_each_page(range, [&](Page& page, AddressRange addresses) {
    if (page.relaxed_to != Protection::Closed) --relaxed_pages_;
    change(page);
    if (page.claimed() == Protection::Open) page.relaxed_to = Protection::Closed;
    if (page.relaxed_to != Protection::Closed) ++relaxed_pages_;
    const Protection due = given_up_ ? Protection::Open : page.due();
    if (due == page.actual) return;
    if (run.end != addresses.begin || due != run_protection) {
      all_done = protect(run, run_protection) && all_done;
      run.begin = addresses.begin;
      run_protection = due;
    }
    run.end = addresses.end;
  });
  return protect(run, run_protection) && all_done;
}

std::ptrdiff_t PageGuard::edges_added_by(AddressRange pages, Protection protection) {
  Protection last = status_of(pages.begin - 1).protection;
  const Protection after = status_of(pages.end).protection;
  std::ptrdiff_t added = (last != protection ? 1 : 0) + (after != protection ? 1 : 0);
  for_each_page(pages, [&](const Page& page, AddressRange /*addresses*/) {
    if (std::exchange(last, page.actual) != page.actual) --added;
  });
  return last != after ? added - 1 : added;
}

bool PageGuard::protect(AddressRange pages, Protection protection) {
  if (pages.empty()) return true;
  constexpr std::array<int, 3> kFlags = {PROT_READ | PROT_WRITE, PROT_READ, PROT_NONE};
  const std::ptrdiff_t added = edges_added_by(pages, protection);
  if ((protection != Protection::Open && added > 0 && edges_ + added > kMostEdges) ||
      ::mprotect(pointer_to(pages.begin), pages.size(), kFlags[index_of(protection)]) != 0) {
    ++failures_;
    // It may have changed the pages before the one that stopped it.
    if (protection != Protection::Open) protect(pages, Protection::Open);
    return false;
  }
  ++now_;
  edges_ += added;
  for_each_page(pages, [&](Page& page, AddressRange /*addresses*/) {
    if (page.actual == Protection::Open) page.sealed_at = now_;
    page.actual = protection;
    page.changed_at = now_;
  });
  return true;
}

std::size_t PageGuard::claim(AddressRange range, Protection protection) {
  std::size_t lent = 0;
  update(range, [&](Page& page) {
    ++page.claims[index_of(protection)];
    page.relaxed_to = Protection::Closed;
    if (page.due() < protection) ++lent;
  });
  return lent;
}

void PageGuard::unclaim(AddressRange range, Protection protection) {
  update(range, [&](Page& page) { --page.claims[index_of(protection)]; });
}

bool PageGuard::relax(AddressRange range, Protection at_most) {
  const auto lower = [&](Page& page) { page.relaxed_to = std::min(page.relaxed_to, at_most); };
  return update(range, lower) && edges_ <= kMostEdges;
}

void PageGuard::rearm(AddressRange range) {
  if (relaxed_pages_ > 0) update(range, [](Page& page) { page.relaxed_to = Protection::Closed; });
}

void PageGuard::rearm_all() {
  const Address bytes = kPagesInBlock * page_bytes();
  for (const auto& block : blocks_) rearm(AddressRange::of(block.first * bytes, bytes));
}

void PageGuard::lend(AddressRange range, Protection at_most) {
  update(range, [&](Page& page) { ++page.loans[index_of(at_most)]; });
}

void PageGuard::take_back(AddressRange range, Protection at_most) {
  update(range, [&](Page& page) { --page.loans[index_of(at_most)]; });
}

void PageGuard::give_up() {
  given_up_ = true;
  const Address bytes = kPagesInBlock * page_bytes();
  for (const auto& block : blocks_) {
    update(AddressRange::of(block.first * bytes, bytes), [](Page& /*page*/) {});
  }
}

const PageGuard::Page* PageGuard::find_page(Address address) const {
  const Address number = address / page_bytes();
  const auto block = blocks_.find(number / kPagesInBlock);
  return block == blocks_.end() ? nullptr : &(*block->second)[number % kPagesInBlock];
}

PageGuard::Status PageGuard::status_of(Address address) const {
  const Page* page = find_page(address);
  return page == nullptr ? Status{Protection::Open, 0} : Status{page->actual, page->changed_at};
}

bool PageGuard::is_sealed_since(Address address, Moment moment) const {
  const Page* page = find_page(address);
  return page != nullptr && page->actual != Protection::Open && page->sealed_at <= moment;
}

}  // namespace jx
