#include "wire/net/listener.hpp"

#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/error.hpp"
#include "core/log.hpp"

namespace blomers::wire {
namespace {

Credentials credentials_of(const FileDescriptor& socket, const SocketAddress& peer) {
  if (peer.storage.ss_family != AF_UNIX) return {.address = peer.endpoint().host, .local = peer.is_local()};
  Credentials credentials{.address = "local", .local = true};
  ucred process{};
  socklen_t size = sizeof process;
  if (::getsockopt(socket.get(), SOL_SOCKET, SO_PEERCRED, &process, &size) == 0)
    credentials.uid = process.uid;
  return credentials;
}

}  // namespace

Listener::Listener(EventLoop& loop, const Endpoint& endpoint, const SocketAddress& address,
                   OnAccept on_accept)
    : loop_(loop),
      endpoint_(endpoint),
      on_accept_(std::move(on_accept)),
      socket_(::socket(address.storage.ss_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0)),
      pause_(loop, [this] { watch(); }) {
  const int on = 1;
  ::setsockopt(socket_.get(), SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
  std::error_code ignored;
  if (endpoint.is_unix() && std::filesystem::is_socket(endpoint.path, ignored))
    ::unlink(endpoint.path.c_str());
  if (!socket_ || ::bind(socket_.get(), address.get(), address.size) != 0 ||
      ::listen(socket_.get(), SOMAXCONN) != 0) {
    const int cause = errno;
    throw Error(
        fmt::format("cannot listen on {}: {}{}", endpoint.to_string(), errno_text(cause),
                    cause == EADDRINUSE ? "; stop what is there, or choose another port with --listen" : ""));
  }
  if (SocketAddress bound; endpoint.is_unix()) {
    ::chmod(endpoint.path.c_str(), 0666);
  } else if (::getsockname(socket_.get(), bound.get(), &bound.size) == 0) {
    endpoint_ = bound.endpoint();
  }
  watch();
}

Listener::~Listener() {
  if (endpoint_.is_unix()) ::unlink(endpoint_.path.c_str());
}

void Listener::watch() {
  readable_.emplace(loop_, Watch::Kind::readable, socket_.get(), [this] { accept_waiting(); });
}

void Listener::accept_waiting() {
  SocketAddress peer;
  FileDescriptor socket(::accept4(socket_.get(), peer.get(), &peer.size, SOCK_NONBLOCK | SOCK_CLOEXEC));
  if (socket) {
    Credentials credentials = credentials_of(socket, peer);
    return on_accept_(std::move(socket), std::move(credentials));
  }
  if (errno != EMFILE && errno != ENFILE && errno != ENOMEM && errno != ENOBUFS) return;
  // The socket stays readable, so going on would spin.
  log::warning("cannot accept on {}: {}", endpoint_.to_string(), errno_text(errno));
  readable_.reset();
  pause_.start(Seconds{1});
}

}  // namespace blomers::wire
