#include "subagents/kernel/netlink.hpp"

#include <linux/netlink.h>
#include <sys/socket.h>

#include <array>
#include <cerrno>

namespace blomers::subagents::kernel {

FileDescriptor open_netlink(int protocol, std::uint32_t groups) {
  FileDescriptor socket(::socket(AF_NETLINK, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, protocol));
  const sockaddr_nl address{.nl_family = AF_NETLINK, .nl_groups = groups};
  if (!socket || ::bind(socket.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0)
    return {};
  return socket;
}

bool drain_netlink(const FileDescriptor& socket, std::string_view mark) {
  constexpr int most_at_once = 1024;  // so that a storm of them cannot keep a sample waiting
  std::array<char, 2048> message{};
  bool marked = false;
  for (int taken = 0; taken < most_at_once; ++taken) {
    const ssize_t length = ::recv(socket.get(), message.data(), message.size(), 0);
    if (length < 0 && errno != ENOBUFS) break;
    marked |= length < 0 || std::string_view(message.data(), length).find(mark) != std::string_view::npos;
  }
  return marked;
}

}  // namespace blomers::subagents::kernel
