#include "simulation/load/traffic.hpp"

#include <fmt/core.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>

#include <algorithm>
#include <cmath>

#include "core/error.hpp"
#include "core/random.hpp"

namespace blomers::load {
namespace {

constexpr std::string_view greeting = "blomers load receiver 1\n";
constexpr std::size_t most_senders = 256;
constexpr int piece_size = 1 << 18;
constexpr timeval patience{.tv_sec = 5};

FileDescriptor connect_to(const wire::Endpoint& endpoint) {
  int cause = 0;
  for (const wire::SocketAddress& address : wire::resolve(endpoint)) {
    FileDescriptor socket(::socket(address.storage.ss_family, SOCK_STREAM | SOCK_CLOEXEC, 0));
    ::setsockopt(socket.get(), SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience);
    ::setsockopt(socket.get(), SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
    // What waits in the kernel's buffer counts as sent, so keep it little.
    ::setsockopt(socket.get(), IPPROTO_TCP, TCP_NOTSENT_LOWAT, &piece_size, sizeof piece_size);
    if (::connect(socket.get(), address.get(), address.size) == 0) return socket;
    cause = errno == EINPROGRESS ? ETIMEDOUT : errno;
  }
  throw Error(fmt::format("cannot reach {}: {}; run \"blomers load --receive\" there", endpoint.to_string(),
                          errno_text(cause)));
}

class Traffic final : public ResourceLoad {
 public:
  explicit Traffic(const wire::Endpoint& receiver) : socket_(connect_to(receiver)), piece_(piece_size) {
    std::string heard(greeting.size(), '\0');
    if (::recv(socket_.get(), heard.data(), heard.size(), MSG_WAITALL) < 0 || heard != greeting) {
      throw Error(
          fmt::format("{} is not a receiver of blomers load, so nothing was sent", receiver.to_string()));
    }
    Random random(1);
    for (char& byte : piece_) byte = static_cast<char>(random.next());
  }

  Kind kind() const override { return Kind::flow; }

  double step(double amount) override {
    const auto size = static_cast<std::size_t>(std::min<double>(std::ceil(amount), piece_size));
    const ssize_t sent = ::send(socket_.get(), piece_.data(), size, MSG_NOSIGNAL | MSG_DONTWAIT);
    if (sent >= 0) return static_cast<double>(sent);
    if (errno != EAGAIN && errno != EINTR) throw_errno("the receiver has gone");
    pollfd writable{socket_.get(), POLLOUT, 0};
    ::poll(&writable, 1, 2);
    return 0;
  }

 private:
  FileDescriptor socket_;
  std::vector<char> piece_;
};

}  // namespace

Receiver::Receiver(wire::EventLoop& loop, const wire::Endpoint& endpoint)
    : loop_(loop),
      buffer_(piece_size),
      listener_(loop, endpoint, wire::resolve(endpoint).front(),
                [this](FileDescriptor socket, const wire::Credentials&) { accept(std::move(socket)); }) {}

void Receiver::accept(FileDescriptor socket) {
  const int number = socket.get();
  if (senders_.size() >= most_senders || ::send(number, greeting.data(), greeting.size(), MSG_NOSIGNAL) < 0)
    return;
  senders_.emplace(number, Sender{std::move(socket),
                                  std::make_unique<wire::Watch>(loop_, wire::Watch::Kind::readable, number,
                                                                [this, number] { drain(number); })});
}

void Receiver::drain(int socket) {
  const ssize_t size = ::recv(socket, buffer_.data(), buffer_.size(), 0);
  if (size > 0) {
    received_.count += size;
  } else if (size == 0 || (errno != EAGAIN && errno != EINTR)) {
    senders_.erase(socket);
  }
}

std::unique_ptr<ResourceLoad> traffic_to(const wire::Endpoint& receiver) {
  return std::make_unique<Traffic>(receiver);
}

}  // namespace blomers::load
