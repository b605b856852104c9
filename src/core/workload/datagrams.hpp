#pragma once

#include <cstdint>

#include "base/os/udp.hpp"
#include "core/workload/run_length.hpp"
#include "core/workload/shape.hpp"

namespace jx {

/// With its header, a datagram fits Ethernet's 1,500 bytes over IPv4 and IPv6.
constexpr std::size_t kDatagramPayloadBytes = 1400;

/// Sends a mask in numbered datagrams, laid out as docs/bench.md describes. Blocks.
void send_mask(const UdpSocket& socket, const std::uint8_t* mask, Size2d size, std::uint32_t frame);

/// Sends a mask's runs. Each datagram can be decoded without the others. Blocks.
void send_coded_mask(const UdpSocket& socket, const CodedMask& coded, Size2d size,
                     std::uint32_t frame);

}  // namespace jx
