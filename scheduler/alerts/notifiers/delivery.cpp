#include "scheduler/alerts/notifiers/delivery.hpp"

#include <Poco/Net/Context.h>
#include <Poco/Net/SecureStreamSocket.h>
#include <fcntl.h>
#include <openssl/x509v3.h>

#include <condition_variable>
#include <mutex>

#include "core/backoff.hpp"
#include "core/error.hpp"
#include "core/log.hpp"

namespace blomers::service {
namespace {

using Poco::Net::StreamSocket;

/// Returns early if `stop` is requested.
void sleep_for(Seconds span, const std::stop_token& stop) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any().wait_for(lock, stop, std::chrono::ceil<std::chrono::milliseconds>(span),
                                         [] { return false; });
}

}  // namespace

SocketDeadline::SocketDeadline(const StreamSocket& socket, Instant deadline, const std::stop_token& stop)
    : socket_(::fcntl(socket.impl()->sockfd(), F_DUPFD_CLOEXEC, 0)),
      timer_([this, deadline](const std::stop_token& cancelled) {
        sleep_for(deadline - system_clock().monotonic(), cancelled);
        ::shutdown(socket_.get(), SHUT_RDWR);
      }),
      on_stop_(stop, [this] { timer_.request_stop(); }) {}

StreamSocket connect_to(const wire::Endpoint& endpoint, Instant deadline, const std::stop_token& stop) {
  const std::vector<wire::SocketAddress> addresses = wire::resolve(endpoint);
  int cause = ETIMEDOUT;
  for (std::size_t index = 0; index < addresses.size(); ++index) {
    const Instant now = system_clock().monotonic();
    const Instant give_up = now + (deadline - now) / static_cast<double>(addresses.size() - index);
    try {
      StreamSocket socket;
      socket.connectNB(Poco::Net::SocketAddress(addresses[index].get(), addresses[index].size));
      bool finished = false;
      while (!finished && !stop.stop_requested() && system_clock().monotonic() < give_up)
        finished =
            socket.poll(Poco::Timespan(100'000), StreamSocket::SELECT_WRITE | StreamSocket::SELECT_ERROR);
      cause = finished ? socket.impl()->socketError() : ETIMEDOUT;
      socket.setBlocking(true);
      if (cause == 0) return socket;
    } catch (const Poco::IOException& failure) {
      cause = failure.code();
    }
  }
  throw Error(fmt::format("cannot connect to {}: {}", endpoint.to_string(), errno_text(cause)));
}

StreamSocket start_tls(const StreamSocket& socket, const std::string& host) {
  static std::once_flag initialised;
  std::call_once(initialised, Poco::Net::initializeSSL);
  using Poco::Net::Context;
  Context::Ptr context = new Context(Context::TLS_CLIENT_USE, "", Context::VERIFY_STRICT, 9, true, "DEFAULT");
  context->requireMinimumProtocol(Context::PROTO_TLSV1_2);
  // OpenSSL checks the chain and the name in the handshake. Poco's own checks need a global SSLManager.
  context->enableExtendedCertificateVerification(false);
  SSL_CTX_set_verify(context->sslContext(), SSL_VERIFY_PEER, nullptr);
  X509_VERIFY_PARAM* expected = SSL_CTX_get0_param(context->sslContext());
  if (X509_VERIFY_PARAM_set1_ip_asc(expected, host.c_str()) != 1 &&
      X509_VERIFY_PARAM_set1_host(expected, host.c_str(), 0) != 1)
    throw Error("cannot check the certificate's name");
  return Poco::Net::SecureStreamSocket::attach(socket, host, context);
}

void deliver_with_retries(const std::function<std::optional<DeliveryFailure>()>& attempt,
                          std::string_view what, const std::string& receiver, const std::stop_token& stop) {
  constexpr int max_attempts = 8;
  constexpr Backoff backoff{Seconds{1}, Seconds{64}};
  for (int count = 1; !stop.stop_requested(); ++count) {
    const std::optional<DeliveryFailure> failure = attempt();
    if (!failure) return;
    if (!failure->transient || count == max_attempts)
      return log::error("{} did not reach {}: {}", what, receiver, failure->cause);
    if (count == 1) log::warning("{} will be tried again: {}", receiver, failure->cause);
    sleep_for(backoff.before_retry(count - 1), stop);
  }
}

}  // namespace blomers::service
