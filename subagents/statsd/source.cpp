#include "subagents/statsd/source.hpp"

#include <sys/socket.h>

#include <array>

#include "core/error.hpp"
#include "core/file.hpp"
#include "core/text.hpp"
#include "subagents/statsd/aggregator.hpp"
#include "wire/net/endpoint.hpp"

namespace blomers::subagents::statsd {
namespace {

constexpr int usual_port = 8125;
constexpr std::size_t largest_datagram = 65'536;

FileDescriptor bind_to_loopback(const std::string& text) {
  const wire::Endpoint endpoint = wire::Endpoint::parse(text, usual_port);
  const wire::SocketAddress address = wire::resolve(endpoint).front();
  if (endpoint.is_unix() || !address.is_local()) {
    throw InputError("StatsD has no authentication, so it listens on loopback alone, not on " +
                     in_quotes(text));
  }
  FileDescriptor socket(::socket(address.storage.ss_family, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
  if (!socket || ::bind(socket.get(), address.get(), address.size) != 0) {
    throw_errno("cannot listen for StatsD on " + endpoint.to_string());
  }
  constexpr int queue_bytes = 1 << 20;  // for bursts; the kernel may grant less
  ::setsockopt(socket.get(), SOL_SOCKET, SO_RCVBUF, &queue_bytes, sizeof queue_bytes);
  return socket;
}

class StatsdSource final : public Source {
 public:
  explicit StatsdSource(const std::string& address) : socket_(bind_to_loopback(address)) {}

  reports::Reading sample(Instant now) override {
    receive(now);
    return {aggregator_.flush(now)};
  }

  void add_poll_fds(std::vector<pollfd>& poll_fds) override {
    poll_fds.push_back({.fd = socket_.get(), .events = POLLIN});
  }

  Wake on_ready(const pollfd& /*poll_fd*/) override {
    receive(system_clock().monotonic());
    return Wake::ignore;
  }

 private:
  void receive(Instant now) {
    constexpr int most_at_once = 1024;            // so that a flood cannot keep a sample waiting
    std::array<char, largest_datagram> datagram;  // not cleared: untouched pages cost no memory
    for (int taken = 0; taken < most_at_once; ++taken) {
      const ssize_t length = ::recv(socket_.get(), datagram.data(), datagram.size(), 0);
      if (length < 0) return;
      aggregator_.take({datagram.data(), static_cast<std::size_t>(length)}, now);
    }
  }

  FileDescriptor socket_;
  Aggregator aggregator_;
};

}  // namespace
}  // namespace blomers::subagents::statsd

std::unique_ptr<blomers::subagents::Source> blomers::subagents::make_statsd_source(
    const SourceOptions& options) {
  return std::make_unique<statsd::StatsdSource>(options.statsd_listen);
}
