#include "core/workload/datagrams.hpp"

#include <arpa/inet.h>

#include <array>

namespace jx {
namespace {

constexpr std::uint32_t kMaskMagic = 0x4a584d31;  // "JXM1"
constexpr std::uint32_t kRunsMagic = 0x4a585231;  // "JXR1"

void send_pieces(const UdpSocket& socket, std::uint32_t magic, const std::uint8_t* data,
                 std::size_t length, Size2d size, std::uint32_t frame) {
  const std::string_view bytes(reinterpret_cast<const char*>(data), length);
  const std::size_t count = (bytes.size() + kDatagramPayloadBytes - 1) / kDatagramPayloadBytes;
  const auto word = [](auto value) { return htonl(static_cast<std::uint32_t>(value)); };
  const std::size_t header_words = magic == kRunsMagic ? 7 : 6;
  std::size_t first_pixel = 0;
  for (std::size_t index = 0; index < count; ++index) {
    const std::array<std::uint32_t, 7> header = {
        word(magic),      word(frame),       word(index),      word(count),
        word(size.width), word(size.height), word(first_pixel)};
    const std::string_view piece =
        bytes.substr(index * kDatagramPayloadBytes, kDatagramPayloadBytes);
    socket.send({reinterpret_cast<const char*>(header.data()), header_words * sizeof header[0]},
                piece);
    for (std::size_t i = 0; magic == kRunsMagic && i < piece.size(); i += 2) {
      first_pixel += static_cast<std::uint8_t>(piece[i]) + 1U;
    }
  }
}

}  // namespace

void send_mask(const UdpSocket& socket, const std::uint8_t* mask, Size2d size,
               std::uint32_t frame) {
  send_pieces(socket, kMaskMagic, mask, size.area(), size, frame);
}

void send_coded_mask(const UdpSocket& socket, const CodedMask& coded, Size2d size,
                     std::uint32_t frame) {
  if (coded.runs() == 0) {
    send_mask(socket, coded.body(), size, frame);
  } else {
    send_pieces(socket, kRunsMagic, coded.body(), 2 * coded.runs(), size, frame);
  }
}

}  // namespace jx
