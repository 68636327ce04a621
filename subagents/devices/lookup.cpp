#include "subagents/devices/lookup.hpp"

#include <sys/eventfd.h>

#include <mutex>
#include <thread>

#include "core/error.hpp"
#include "core/file.hpp"
#include "core/text.hpp"

namespace blomers::snmp {
namespace {

constexpr int snmp_port = 161;

Lookup::Result peers_at(const std::vector<wire::SocketAddress>& addresses) {
  Lookup::Result result;
  for (const wire::SocketAddress& address : addresses) {
    result.peers.push_back((address.storage.ss_family == AF_INET6 ? "udp6:" : "udp:") +
                           address.endpoint().to_string());
  }
  return result;
}

Lookup::Result look_up(const wire::Endpoint& address) {
  try {
    return peers_at(wire::resolve(address));
  } catch (const Error& error) {
    return {.error = error.what()};
  }
}

}  // namespace

wire::Endpoint parse_device_address(std::string_view text) {
  wire::Endpoint address = wire::Endpoint::parse(text, snmp_port);
  if (address.is_unix() || address.host.empty() || address.port == 0) {
    throw InputError("a device's address is HOST, HOST:PORT or [IPV6]:PORT, not " + in_quotes(text));
  }
  return address;
}

struct Lookup::Shared {
  FileDescriptor done;
  std::mutex mutex;
  std::optional<Result> result;
};

Lookup::Lookup(const wire::Endpoint& address) : shared_(std::make_shared<Shared>()) {
  if (Result numeric = peers_at(wire::numeric_addresses(address)); !numeric.peers.empty()) {
    shared_->result = std::move(numeric);
    return;
  }
  shared_->done = FileDescriptor(eventfd(0, EFD_CLOEXEC));
  if (!shared_->done) throw_errno("cannot start a name lookup");
  std::thread([address, shared = shared_] {
    Result result = look_up(address);
    const std::lock_guard lock(shared->mutex);
    shared->result = std::move(result);
    eventfd_write(shared->done.get(), 1);
  }).detach();
}

int Lookup::descriptor() const {
  return shared_->done.get();
}

std::optional<Lookup::Result> Lookup::result() const {
  const std::lock_guard lock(shared_->mutex);
  return shared_->result;
}

}  // namespace blomers::snmp
