#include "tests/support/peer/raw_peer.hpp"

#include <fmt/core.h>
#include <poll.h>
#include <sys/time.h>

#include <algorithm>
#include <array>

#include "core/error.hpp"
#include "tests/support/process.hpp"
#include "wire/net/endpoint.hpp"

namespace blomers::test {

RawPeer::RawPeer(std::string_view address) {
  const wire::SocketAddress target = wire::resolve(wire::Endpoint::parse(address, 0)).front();
  socket_ = FileDescriptor(::socket(target.storage.ss_family, SOCK_STREAM | SOCK_CLOEXEC, 0));
  const timeval limit{static_cast<time_t>(patience.count()), 0};
  for (const int way : {SO_RCVTIMEO, SO_SNDTIMEO})
    ::setsockopt(socket_.get(), SOL_SOCKET, way, &limit, sizeof limit);
  if (::connect(socket_.get(), target.get(), target.size) != 0)
    throw_errno(fmt::format("cannot connect to {}", address));
}

bool RawPeer::send(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = ::send(socket_.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL);
    if (count < 0 && errno == EAGAIN) throw Error("the service does not read");
    if (count < 0 && errno != EINTR) return false;
    bytes.remove_prefix(std::max<ssize_t>(count, 0));
  }
  return true;
}

std::size_t RawPeer::offer(std::string_view bytes) {
  return std::max<ssize_t>(::send(socket_.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL | MSG_DONTWAIT), 0);
}

void RawPeer::end_writing() {
  ::shutdown(socket_.get(), SHUT_WR);
}

std::optional<std::string> RawPeer::line() {
  std::size_t end = 0;
  for (std::size_t searched = 0; (end = received_.find('\n', searched)) == std::string::npos;) {
    searched = received_.size();
    if (!receive()) return std::nullopt;
  }
  std::string first = std::exchange(received_, received_.substr(end + 1));
  first.resize(end);
  return first;
}

std::string RawPeer::rest() {
  while (receive()) {
  }
  return std::exchange(received_, {});
}

bool RawPeer::was_cut_off() const {
  pollfd state{.fd = socket_.get(), .events = POLLRDHUP};
  return ::poll(&state, 1, 0) > 0;
}

bool RawPeer::receive() {
  std::array<char, 65536> bytes{};
  const ssize_t count = ::recv(socket_.get(), bytes.data(), bytes.size(), 0);
  if (count < 0 && errno == EAGAIN) throw Error("the service neither answers nor hangs up");
  received_.append(bytes.data(), std::max<ssize_t>(count, 0));
  return count > 0 || (count < 0 && errno == EINTR);
}

std::string request_line(std::string_view method, std::string_view params, int id) {
  return fmt::format(R"({{"jsonrpc":"2.0","id":{},"method":"{}","params":{}}})", id, method, params) + '\n';
}

std::string repeated(std::string_view text, std::size_t times) {
  std::string all;
  all.reserve(text.size() * times);
  for (std::size_t i = 0; i < times; ++i) all += text;
  return all;
}

}  // namespace blomers::test
