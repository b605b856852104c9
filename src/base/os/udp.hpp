#pragma once

#include <sys/socket.h>

#include <string>
#include <string_view>

#include "base/os/descriptor.hpp"

namespace jx {

class UdpSocket {
 public:
  /// Takes "HOST:PORT" or "[IPV6]:PORT". Sends nothing yet. Throws InputError.
  explicit UdpSocket(const std::string& destination);

  /// Sends one datagram. Blocks while the send buffer is full. A missing receiver is no error.
  void send(std::string_view header, std::string_view body) const;

 private:
  Descriptor socket_;
  sockaddr_storage address_{};
  socklen_t address_length_ = 0;
};

}  // namespace jx
