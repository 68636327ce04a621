#include "subagents/agentx/master_socket.hpp"

#include <netinet/in.h>
#include <netinet/tcp.h>

#include <array>
#include <cerrno>

#include "core/error.hpp"
#include "core/text.hpp"

namespace blomers::snmp {
namespace {

constexpr std::size_t congested_bytes = 64 << 10;

wire::Endpoint master_endpoint(std::string_view text) {
  constexpr int agentx_port = 705;
  const std::string_view rest = text.substr(text.find(':') + 1);
  if (!text.starts_with("tcp:") && !text.starts_with("tcp6:")) {
    return wire::Endpoint::unix_socket(std::string(text.starts_with("unix:") ? rest : text));
  }
  wire::Endpoint endpoint = wire::Endpoint::parse(rest, agentx_port);
  if (endpoint.host == "localhost") endpoint.host = "127.0.0.1";
  return endpoint;
}

/// A master on another machine can vanish without closing. TCP keep-alive detects that with no timer of ours.
void tune_tcp(int socket) {
  const int yes = 1;
  const int seconds = 2;
  setsockopt(socket, IPPROTO_TCP, TCP_NODELAY, &yes, sizeof yes);
  setsockopt(socket, SOL_SOCKET, SO_KEEPALIVE, &yes, sizeof yes);
  setsockopt(socket, IPPROTO_TCP, TCP_KEEPIDLE, &seconds, sizeof seconds);
  setsockopt(socket, IPPROTO_TCP, TCP_KEEPINTVL, &seconds, sizeof seconds);
  setsockopt(socket, IPPROTO_TCP, TCP_SYNCNT, &yes, sizeof yes);
}

}  // namespace

wire::SocketAddress parse_master_address(std::string_view text) {
  const std::vector<wire::SocketAddress> addresses = wire::numeric_addresses(master_endpoint(text));
  if (addresses.empty()) {
    throw InputError("an AgentX socket is a path, or tcp:ADDRESS:PORT in numbers, not " + in_quotes(text));
  }
  return addresses.front();
}

MasterSocket::MasterSocket(const wire::SocketAddress& address)
    : socket_(socket(address.storage.ss_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0)) {
  if (!socket_) throw_errno("cannot make a socket");
  if (address.storage.ss_family != AF_UNIX) tune_tcp(socket_.get());
  if (connect(socket_.get(), address.get(), address.size) != 0 && errno != EINPROGRESS)
    throw Error(errno_text(errno));
}

pollfd MasterSocket::poll_fd() const {
  return {socket_.get(), static_cast<short>((congested() ? 0 : POLLIN) | (output_.empty() ? 0 : POLLOUT))};
}

void MasterSocket::flush() {
  if (output_.empty()) return;
  const ssize_t sent = ::send(socket_.get(), output_.data(), output_.size(), MSG_NOSIGNAL);
  if (sent < 0 && errno != EAGAIN && errno != EINTR) throw Error(errno_text(errno));
  if (sent > 0) output_.erase(0, sent);
}

bool MasterSocket::congested() const {
  return output_.size() > congested_bytes;
}

void MasterSocket::receive() {
  std::array<char, 4096> bytes;
  const ssize_t size = recv(socket_.get(), bytes.data(), bytes.size(), 0);
  if (size == 0) throw Error("it closed the connection");
  if (size < 0 && errno != EAGAIN && errno != EINTR) throw Error(errno_text(errno));
  if (size > 0) input_.append(bytes.data(), size);
}

}  // namespace blomers::snmp
