#include "core/workload/datagrams.hpp"

#include <arpa/inet.h>

#include <array>
#include <numeric>

#include "support/expect.hpp"

namespace jx {
namespace {

TEST(Datagrams, AReceiverCanPutTheMaskTogether) {
  const Descriptor receiver(::socket(AF_INET, SOCK_DGRAM, 0));
  sockaddr_in address{};
  address.sin_family = AF_INET;
  address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
  socklen_t length = sizeof address;
  ASSERT_EQ(::bind(receiver.get(), reinterpret_cast<sockaddr*>(&address), length), 0);
  ::getsockname(receiver.get(), reinterpret_cast<sockaddr*>(&address), &length);

  Mask mask(std::size_t{61} * 50);
  std::iota(mask.begin(), mask.end(), 0);
  send_mask(UdpSocket("127.0.0.1:" + std::to_string(ntohs(address.sin_port))), mask.data(),
            {61, 50}, 7);

  Mask received;
  for (std::uint32_t index = 0; index < 3; ++index) {
    std::array<std::uint8_t, 2000> datagram{};
    const ssize_t size = ::recv(receiver.get(), datagram.data(), datagram.size(), 0);
    std::array<std::uint32_t, 6> header{};
    std::memcpy(header.data(), datagram.data(), sizeof header);
    for (std::uint32_t& word : header) word = ntohl(word);
    EXPECT_EQ(header, (std::array<std::uint32_t, 6>{0x4a584d31, 7, index, 3, 61, 50}));
    received.insert(received.end(), datagram.begin() + sizeof header, datagram.begin() + size);
  }
  EXPECT_EQ(received, mask);
}

TEST(Datagrams, ABadDestinationIsRefused) {
  EXPECT_REFUSED(UdpSocket("127.0.0.1"), "not HOST:PORT");
  EXPECT_REFUSED(UdpSocket("::1:5000"), "not HOST:PORT");
  EXPECT_REFUSED(UdpSocket("127.0.0.1:70000"), "port");
}

}  // namespace
}  // namespace jx
