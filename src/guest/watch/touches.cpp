#include "guest/watch/touches.hpp"

#include "guest/guard/string_functions.hpp"

namespace jx {
namespace {

/// A fault gives an address and no size. Outside memcpy, we take it to cover a word if it is
/// aligned as one.
constexpr Address kWordBytes = 4;

Protection needed_for(bool writes) {
  return writes ? Protection::Open : Protection::ReadOnly;
}

/// The driver's own fault is about to end the program. It does not say whether it was a write.
void explain_drivers_fault(Watcher& watcher, const Allocation& buffer, Address address,
                           const EarlierCall& by) {
  const Touch touch{&buffer, {address, address + 1}, true, by, false};
  std::vector<Hold> kernels;
  for (const Hazard& hazard : watcher.hazards_of(touch, watcher.serial())) {
    if (hazard.kind == HazardKind::ManagedTouchedWhileBusy) kernels.push_back(hazard.earlier);
  }
  watcher.log().report(
      watcher.judge().describe(HazardKind::ManagedTouchedWhileBusy, by, buffer.id(), kernels),
      watcher.serial());
}

/// A fault on each page of a large buffer is slow. Once there is no more to learn, or no time to,
/// a thread that is sweeping through one gets the rest of its way opened.
AddressRange way_ahead(const Touch& touch, const Hazard& hazard, Address last_page) {
  const Access& held = hazard.earlier.access;
  const AddressRange buffer = guarded_part(*touch.buffer);
  const AddressRange hold =
      held.buffer == 0 ? buffer
                       : buffer.within(AddressRange::of(held.buffer + held.offset, held.bytes));
  const Address page = page_start(touch.range.begin);
  if (page == last_page + page_bytes()) return {page, hold.end};
  return page + page_bytes() == last_page ? AddressRange{hold.begin, page} : AddressRange{};
}

void count_harmless_fault(Watcher& watcher) {
  watcher.log().count(watcher.runs_host_function() ? Counted::Excused : Counted::SharedPages);
}

/// `may_open_ahead` is false for a library's helper thread. The thread that gave it its share of
/// the work must fault too, since only that one has the program's line.
void judge_fault(Watcher& watcher, const Touch& touch, Address last_page, bool may_open_ahead) {
  Touch byte = touch;
  byte.range.end = byte.range.begin + 1;
  const std::vector<Hazard> hazards = watcher.hazards_of(byte, watcher.serial());
  if (hazards.empty()) return count_harmless_fault(watcher);
  const bool certain = watcher.judge().judge_touch(touch, hazards);
  const AddressRange ahead = way_ahead(touch, hazards.front(), last_page);
  const bool is_same_hold =
      watcher.guard().status_of(last_page).protection <= needed_for(touch.writes);
  if (ahead.empty() || !is_same_hold) return;
  if (!(certain && may_open_ahead) && !watcher.budget().is_spent()) return;
  watcher.guard().relax(ahead, needed_for(touch.writes));
  if (!certain) watcher.log().count(Counted::Uncompared);
}

/// All that a memcpy or memmove uses of the buffer, on the side that has the address.
std::optional<Touch> touch_of(const Copying& call, const Allocation& buffer, Address address) {
  for (const bool writes : {true, false}) {
    const auto range = AddressRange::of(address_of(writes ? call.to : call.from), call.bytes);
    if (range.contains(address)) return Touch{&buffer, range.within(buffer.range), writes};
  }
  return std::nullopt;
}

void judge_copying(Watcher& watcher, const Touch& touch) {
  const std::vector<Hazard> hazards = watcher.hazards_of(touch, watcher.serial());
  if (hazards.empty()) {
    count_harmless_fault(watcher);
  } else {
    watcher.judge().judge_touch(touch, hazards);
  }
  watcher.guard().relax(touch.range.within(guarded_part(*touch.buffer)), needed_for(touch.writes));
}

void judge_programs_fault(Watcher& watcher, const Allocation& buffer, Address address, bool writes,
                          const FaultingCode& code, Address last_page) {
  std::optional<Touch> copied;
  if (code.copying != nullptr) copied = touch_of(*code.copying, buffer, address);
  if (copied) {
    copied->by = {code.site};
    return judge_copying(watcher, *copied);
  }
  const AddressRange word{address, address + (address % kWordBytes == 0 ? kWordBytes : 1)};
  Touch touch{&buffer, word.within(buffer.range), writes, {code.site}};
  if (code.is_string_function && !writes) touch.slack = StringFunctions::kMostEarlyBytes;
  judge_fault(watcher, touch, last_page, !code.is_helper_thread);
}

template <class Visit>
void for_each_touch(Watcher& watcher, const SyscallMemory& memory, std::size_t bytes, Visit visit) {
  const AddressRange range = AddressRange::of(address_of(memory.data), bytes);
  for (const Allocation* buffer : watcher.space().host_visible_in(range)) {
    visit(Touch{buffer, range.within(buffer->range), memory.written});
  }
}

}  // namespace

// Whether it was a read or a write is found the same way on every processor: a closed page is first
// opened for reading, and an instruction that faults on a page that stayed readable was writing.
bool handle_fault(Watcher& watcher, Address address, std::optional<FaultingCode> culprit,
                  FaultMemory& memory) {
  const Allocation* buffer = watcher.space().containing(address);
  if (buffer != nullptr && buffer->pages == Allocation::Pages::Drivers) {
    explain_drivers_fault(watcher, *buffer, address, {culprit ? culprit->site : 0});
    return false;
  }
  PageGuard& guard = watcher.guard();
  const PageGuard::Status page = guard.status_of(address);
  if (page.since == 0) return false;
  const bool is_repeat = memory.address == address && memory.page_changed_at == page.since;
  memory.address = address;
  memory.page_changed_at = page.since;
  // Another thread may have opened the page since the fault.
  if (page.protection != Protection::Closed && !is_repeat) return true;
  if (page.protection == Protection::Open) return false;

  const bool writes = page.protection == Protection::ReadOnly;
  Address& last_page = memory.last_page.at(writes ? 1 : 0);
  if (culprit && buffer != nullptr) {
    judge_programs_fault(watcher, *buffer, address, writes, *culprit, last_page);
  } else {
    watcher.log().count(Counted::SharedPages);
  }
  last_page = page_start(address);
  // The system has a limit on how many pieces a mapping may be in.
  if (!guard.relax({address, address + 1}, needed_for(writes)) && buffer != nullptr) {
    guard.relax(guarded_part(*buffer), Protection::Open);
  }
  memory.page_changed_at = guard.status_of(address).since;
  return true;
}

std::unique_ptr<Loan> lend(Watcher& watcher, const SyscallMemory& memory) {
  auto loan = std::make_unique<Loan>();
  loan->memory = memory;
  loan->serial = watcher.serial();
  loan->first_change = ~Address{0};
  for_each_touch(watcher, memory, memory.bytes, [&](const Touch& touch) {
    loan->pages.push_back(touch.range.within(guarded_part(*touch.buffer)));
    if (memory.place == SyscallMemory::kNotPayload ||
        watcher.hazards_of(touch, loan->serial).empty()) {
      return;
    }
    loan->is_hazard = true;
    if (!memory.written) return;
    const Address change = watcher.changes().first_change(touch.buffer->id(), touch.range);
    if (change < touch.range.end) loan->first_change = std::min(loan->first_change, change);
  });
  if (loan->pages.empty()) return nullptr;
  for (const AddressRange pages : loan->pages)
    watcher.guard().lend(pages, needed_for(memory.written));
  return loan;
}

void judge_loan(Watcher& watcher, const Loan& loan, std::size_t bytes, const EarlierCall& by) {
  for_each_touch(watcher, loan.memory, bytes, [&](Touch touch) {
    touch.by = by;
    if (touch.writes) touch.changed = touch.range.contains(loan.first_change);
    const std::vector<Hazard> hazards = watcher.hazards_of(touch, loan.serial);
    if (!hazards.empty()) watcher.judge().judge_touch(touch, hazards);
  });
}

void take_back(Watcher& watcher, const Loan& loan) {
  for (const AddressRange pages : loan.pages) {
    watcher.guard().take_back(pages, needed_for(loan.memory.written));
  }
}

}  // namespace jx
