#include "base/os/udp.hpp"

#include <netdb.h>

#include <array>
#include <memory>

#include "base/error.hpp"
#include "base/format.hpp"
#include "base/text.hpp"
#include "base/units.hpp"

namespace jx {

UdpSocket::UdpSocket(const std::string& destination) {
  const std::size_t colon = destination.rfind(':');
  std::string host = destination.substr(0, colon);
  const bool bracketed = starts_with(host, "[") && ends_with(host, "]");
  if (colon == std::string::npos || host.empty() ||
      (!bracketed && host.find(':') != std::string::npos)) {
    throw InputError(
        strf("'{}' is not HOST:PORT, such as 127.0.0.1:5000 or [::1]:5000", destination));
  }
  if (bracketed) host = host.substr(1, host.size() - 2);
  const long long port =
      naming("port", [&] { return parse_integer(destination.substr(colon + 1), 1, 65535); });

  addrinfo hints{};
  hints.ai_socktype = SOCK_DGRAM;
  addrinfo* found = nullptr;
  const int status = ::getaddrinfo(host.c_str(), std::to_string(port).c_str(), &hints, &found);
  if (status != 0) throw InputError(strf("cannot find '{}': {}", host, ::gai_strerror(status)));
  const std::unique_ptr<addrinfo, decltype(&::freeaddrinfo)> owner(found, &::freeaddrinfo);

  // Nothing tells us which address the receiver listens on, and for "localhost" it is mostly IPv4.
  const addrinfo* chosen = found;
  while (chosen != nullptr && chosen->ai_family != AF_INET) chosen = chosen->ai_next;
  if (chosen == nullptr) chosen = found;
  std::memcpy(&address_, chosen->ai_addr, chosen->ai_addrlen);
  address_length_ = chosen->ai_addrlen;

  // Connecting finds out now whether there is a route. The socket that sends stays unconnected,
  // or a receiver that is not up yet would fail every other datagram.
  const Descriptor trial(::socket(chosen->ai_family, SOCK_DGRAM | SOCK_CLOEXEC, 0));
  socket_ = Descriptor(::socket(chosen->ai_family, SOCK_DGRAM | SOCK_CLOEXEC, 0));
  if (!socket_ || ::connect(trial.get(), chosen->ai_addr, chosen->ai_addrlen) != 0) {
    throw InputError(strf("cannot send to '{}': {}", destination, last_error()));
  }
}

void UdpSocket::send(std::string_view header, std::string_view body) const {
  std::array<iovec, 2> parts{{{const_cast<char*>(header.data()), header.size()},
                              {const_cast<char*>(body.data()), body.size()}}};
  msghdr message{};
  message.msg_name = const_cast<sockaddr_storage*>(&address_);
  message.msg_namelen = address_length_;
  message.msg_iov = parts.data();
  message.msg_iovlen = parts.size();
  while (::sendmsg(socket_.get(), &message, 0) < 0) {
    if (errno != EINTR) throw Error(Exit::RunFailed, "--udp: cannot send: " + last_error());
  }
}

}  // namespace jx
