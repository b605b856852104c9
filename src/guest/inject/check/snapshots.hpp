#pragma once

#include "guest/inject/driver.hpp"
#include "guest/watch/footprints.hpp"

namespace jx::inject {

/// One context's memory for snapshots. They are copied in the observed launch's own stream, and a
/// last copy tells the CPU that they are there. So we need not ask the driver, whose answer would
/// open managed memory on a board that shuts it while kernels run.
class Snapshots {
 public:
  /// Null if too little is free. The context must be current. The memory goes with the context.
  static std::unique_ptr<Snapshots> allocate();

  /// Where one launch's two snapshots go.
  struct Place {
    std::size_t offset = 0;
    std::size_t bytes = 0;  ///< Of each.
    std::uint32_t number = 0;
  };

  /// The most that two snapshots of one launch may take.
  std::size_t room_for_one() const { return bytes_ / 4; }
  bool has_room_for_one() const { return used_ + room_for_one() <= bytes_; }

  /// Each enqueues copies, and does not block. False if the driver refused any.
  bool take_before(const Observation& observation, CUstream stream, Place& place);
  bool take_after(const Observation& observation, CUstream stream, const Place& place);

  bool have_arrived(const Place& place) const;
  const std::uint8_t* before(const Place& place) const { return host_ + place.offset; }
  const std::uint8_t* after(const Place& place) const { return before(place) + place.bytes; }

  /// Only once all have arrived.
  void start_afresh() { used_ = kHeaderBytes; }

 private:
  /// The first word has the number of the last snapshots to arrive.
  static constexpr std::size_t kHeaderBytes = 64;

  Snapshots(std::uint8_t* host, std::size_t bytes, CUdeviceptr staging)
      : host_(host), bytes_(bytes), staging_(staging) {}

  bool copy(const Observation& observation, CUstream stream, std::size_t offset);

  std::uint8_t* host_;
  std::size_t bytes_;
  CUdeviceptr staging_;
  std::size_t used_ = kHeaderBytes;
  std::uint32_t taken_ = 0;
};

}  // namespace jx::inject
