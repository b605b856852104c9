#include "workload/datagrams.hpp"

#include <arpa/inet.h>

#include <array>

namespace jx {

void send_mask(const UdpSocket& socket, const std::uint8_t* mask, Size2d size,
               std::uint32_t frame) {
  constexpr std::uint32_t kMagic = 0x4a584d31;  // "JXM1"
  const std::string_view bytes(reinterpret_cast<const char*>(mask), size.area());
  const std::size_t count = (bytes.size() + kDatagramPayloadBytes - 1) / kDatagramPayloadBytes;
  const auto word = [](auto value) { return htonl(static_cast<std::uint32_t>(value)); };
  for (std::size_t index = 0; index < count; ++index) {
    const std::array<std::uint32_t, 6> header = {word(kMagic), word(frame),      word(index),
                                                 word(count),  word(size.width), word(size.height)};
    socket.send({reinterpret_cast<const char*>(header.data()), sizeof header},
                bytes.substr(index * kDatagramPayloadBytes, kDatagramPayloadBytes));
  }
}

}  // namespace jx
