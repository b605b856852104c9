#pragma once

#include <array>
#include <cstring>
#include <optional>

#include "core/model/call.hpp"
#include "guest/guard/address_range.hpp"

namespace jx::inject {

namespace arg {

/// What one parameter of a driver function means to us.
enum Arg : std::uint8_t {
  // These take eight bytes.
  Word,  ///< Nothing that we read.
  Stream,
  Event,
  SecondEvent,
  Context,
  Subject,  ///< The memory, function, graph or resource that the call is about.
  Object,   ///< A second handle, such as the graph that an executable one is updated from.
  Made,     ///< Where the call puts the address or handle that it makes.
  MadePitch,
  Value,
  FromHost,
  FromDevice,
  FromAny,
  ToHost,
  ToDevice,
  ToAny,
  Count,  ///< Bytes, or for a memset its elements, in each row.
  Rows,
  Pitch,
  Copy2d,
  Copy3d,
  Config,  ///< A CUlaunchConfig, which has the stream.
  Parameters,
  Extra,
  Location,  ///< A CUmemLocation, whose kind is its low half.
  // These take four bytes, and then two and one.
  Int,  ///< Nothing that we read.
  Flags,
  Device,
  GridX,
  GridY,
  GridZ,
  BlockX,
  BlockY,
  BlockZ,
  Fill32,
  Fill16,
  Fill8,
};

}  // namespace arg

/// What is particular to a function, beyond its kind.
enum class Role : std::uint8_t {
  None,
  Query,
  ElapsedTime,
  BeginCapture,
  EndCapture,
  StartsContext,  ///< It comes before any context exists, which is when recording has to start.
  EndsContext,
  DestroysStream,
  OrdersUnseen,  ///< It orders streams by something that we do not follow.
  TellsHost,     ///< It may also tell the CPU of the GPU's progress.
  Unread,        ///< We cannot see which bytes its work touches.
  Registers,
  MakesArray,
  MapsEglFrame,
  DropsResource,
  Reserves,
  EndsReservation,
  Maps,  ///< It lets the GPU use a part of a reservation.
  Unmaps,
  LoadsImage,
  Unknown,        ///< The table lacks it, and it takes a stream or an event.
  FindsFunction,  ///< Only the proxy needs to see this and the next three.
  GivesAttribute,
  NamesKernel,
  UnloadsCode,
  DestroysGraph,
  SetsGraph,  ///< This and the rest change an executable graph.
  SetsKernelNode,
  SetsCopyNode,
  SetsRecordNode,
  SetsWaitNode,
  SetsOtherNode,
};

/// One form of a function of the driver API, where every runtime ends up. Its kind says what it
/// enqueues, its arguments which bytes it touches, and its kind and flags whether it can block.
struct DriverCall {
  CallKind kind = CallKind::Other;
  std::uint32_t flags = 0;
  Role role = Role::None;
  bool per_thread = false;  ///< A null stream is the thread's own, and not the legacy one.
  std::array<std::uint8_t, arg::Fill8 + 1> ends = {};  ///< Where each argument ends; 0 if absent.

  bool has(arg::Arg which) const { return ends[which] != 0; }
  bool is_saved() const { return kind < CallKind::Other; }
  bool is_for_proxy() const {
    return !is_saved() && role >= Role::FindsFunction && role <= Role::UnloadsCode;
  }
};

/// How a way in has a call's arguments: as in a C structure, or each in a word of its own.
enum class Layout { Structure, Words };

/// By its exported name, such as "cuMemcpyDtoHAsync_v2_ptsz". Nothing for one that we leave alone.
std::optional<DriverCall> driver_call_named(const std::string& name,
                                            Layout layout = Layout::Structure);

/// A call's arguments, which lie as its form says.
class Arguments {
 public:
  Arguments(const DriverCall& form, const void* block) : form_(form), block_(block) {}

  static std::size_t size_of(arg::Arg which) {
    return which < arg::Int ? 8 : which < arg::Fill16 ? 4 : which == arg::Fill16 ? 2 : 1;
  }

  /// 0 for an argument that the function lacks.
  Address operator[](arg::Arg which) const {
    Address value = 0;
    if (block_ != nullptr && form_.has(which)) {
      std::memcpy(&value, static_cast<const char*>(block_) + form_.ends[which] - size_of(which),
                  size_of(which));
    }
    return value;
  }

  /// Changes an argument of eight bytes, on the way in.
  void replace(arg::Arg which, Address value) const {
    std::memcpy(pointer_to(address_of(block_) + form_.ends[which] - sizeof value), &value,
                sizeof value);
  }

  template <class Pointer>
  Pointer as(arg::Arg which) const {
    return static_cast<Pointer>(pointer_to((*this)[which]));
  }

  /// What a successful call left at a pointer such as arg::Made, or 0.
  Address at(arg::Arg which) const { return (*this)[which] != 0 ? *as<const Address*>(which) : 0; }

 private:
  const DriverCall& form_;
  const void* block_;
};

}  // namespace jx::inject
