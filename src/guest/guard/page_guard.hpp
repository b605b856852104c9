#pragma once

#include <array>
#include <memory>
#include <unordered_map>
#include <utility>

#include "guest/guard/address_range.hpp"

namespace jx {

enum class Protection : std::uint8_t { Open, ReadOnly, Closed };

/// Keeps each page as protected as the claims on it ask, with mprotect. A range stands for every
/// page that it touches. The pages must be readable and writable to begin with. One thread at a
/// time may use it.
class PageGuard {
 public:
  /// Counts every change of protection.
  using Moment = std::uint64_t;

  /// Each place where the protection changes from one page to the next splits a mapping, and Linux
  /// gives a process 65,530 of those. Pages stay open that would take us past this many, so that
  /// the program can still start a thread or map a file.
  static constexpr std::ptrdiff_t kMostEdges = 32768;

  /// Returns how many of the pages are lent, and so less protected for now.
  std::size_t claim(AddressRange range, Protection protection);
  void unclaim(AddressRange range, Protection protection);

  /// Lets accesses through until the pages are claimed or rearmed. False if the system refused, or
  /// if there are now too many edges.
  bool relax(AddressRange range, Protection at_most);
  void rearm(AddressRange range);
  void rearm_all();

  /// Lets accesses through, whatever is claimed meanwhile, until take_back with the same arguments.
  void lend(AddressRange range, Protection at_most);
  void take_back(AddressRange range, Protection at_most);

  /// Opens everything, for good.
  void give_up();

  struct Status {
    Protection protection;
    Moment since;  ///< 0 if we have never protected it.
  };
  Status status_of(Address address) const;

  Moment now() const { return now_; }

  /// Whether no CPU can have written the page since `moment`.
  bool is_sealed_since(Address address, Moment moment) const;

  /// How many times a protection could not be had since this was last asked.
  std::uint64_t take_failures() { return std::exchange(failures_, 0); }

 private:
  struct Page {
    std::array<std::uint32_t, 3> claims = {};  ///< By Protection.
    std::array<std::uint16_t, 3> loans = {};
    Protection relaxed_to = Protection::Closed;
    Protection actual = Protection::Open;
    Moment changed_at = 0;
    Moment sealed_at = 0;

    Protection claimed() const;
    Protection due() const;
  };

  static constexpr std::size_t kPagesInBlock = 512;
  using Block = std::array<Page, kPagesInBlock>;

  /// Calls `change` on each page, and then protects them, a run at a time.
  template <class Change>
  bool update(AddressRange range, Change change);
  bool protect(AddressRange pages, Protection protection);
  std::ptrdiff_t edges_added_by(AddressRange pages, Protection protection);

  template <class Visit>
  void for_each_page(AddressRange range, Visit visit);
  const Page* find_page(Address address) const;

  std::unordered_map<Address, std::unique_ptr<Block>> blocks_;  // by number
  Moment now_ = 0;
  std::size_t relaxed_pages_ = 0;
  std::ptrdiff_t edges_ = 0;
  bool given_up_ = false;
  std::uint64_t failures_ = 0;
};

}  // namespace jx
