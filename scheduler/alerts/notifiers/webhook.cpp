#include "scheduler/alerts/notifiers/webhook.hpp"

#include <Poco/Net/Context.h>
#include <Poco/Net/HTTPBasicCredentials.h>
#include <Poco/Net/HTTPCredentials.h>
#include <Poco/Net/HTTPRequest.h>
#include <Poco/Net/HTTPResponse.h>
#include <Poco/Net/SecureStreamSocket.h>
#include <Poco/Net/SocketStream.h>
#include <Poco/URI.h>
#include <fcntl.h>
#include <openssl/x509v3.h>

#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>

#include "core/backoff.hpp"
#include "core/clock.hpp"
#include "core/error.hpp"
#include "core/file.hpp"
#include "core/log.hpp"
#include "core/version.hpp"
#include "scheduler/alerts/notifiers/proxy.hpp"
#include "wire/net/endpoint.hpp"

namespace blomers::service {
namespace {

using Poco::Net::HTTPRequest;
using Poco::Net::StreamSocket;

constexpr int max_attempts = 8;  // with this back-off, they span two minutes
constexpr Backoff webhook_backoff{Seconds{1}, Seconds{64}};

/// Returns early if `stop` is requested.
void sleep_for(Seconds span, const std::stop_token& stop) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any().wait_for(lock, stop, std::chrono::ceil<std::chrono::milliseconds>(span),
                                         [] { return false; });
}

/// Shuts a socket down at a deadline or on a stop request, which ends any blocking call on it. Poco's own
/// time-outs hold for each call, so a receiver that trickles its answer would never reach them.
class SocketDeadline {
 public:
  SocketDeadline(const StreamSocket& socket, Instant deadline, const std::stop_token& stop)
      : socket_(::fcntl(socket.impl()->sockfd(), F_DUPFD_CLOEXEC, 0)),
        timer_([this, deadline](const std::stop_token& cancelled) {
          sleep_for(deadline - system_clock().monotonic(), cancelled);
          ::shutdown(socket_.get(), SHUT_RDWR);
        }),
        on_stop_(stop, [this] { timer_.request_stop(); }) {}

 private:
  FileDescriptor socket_;  ///< a duplicate, since Poco may close its own at any time
  std::jthread timer_;
  std::stop_callback<std::function<void()>> on_stop_;
};

/// Tries each address in turn, with an equal share of the time that is left.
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

/// Sends a request, and gives the status of the response, whose body is not read.
int send_request(const StreamSocket& socket, const HTTPRequest& request, const std::string& body) {
  Poco::Net::SocketStream stream(socket);
  stream.exceptions(std::ios::badbit);
  request.write(stream);
  stream << body << std::flush;
  Poco::Net::HTTPResponse response;
  do {
    response.clear();
    response.read(stream);
  } while (response.getStatus() / 100 == 1);
  return response.getStatus();
}

/// Sends the user and password of `url`, if it has any, in the header `field`.
void add_credentials(HTTPRequest& request, const std::string& field, const Poco::URI& url) {
  if (url.getUserInfo().empty()) return;
  std::string decoded;
  Poco::URI::decode(url.getUserInfo(), decoded);
  std::string user;
  std::string password;
  Poco::Net::HTTPCredentials::extractCredentials(decoded, user, password);
  HTTPRequest scratch;
  Poco::Net::HTTPBasicCredentials(user, password).authenticate(scratch);
  request.set(field, scratch.get("Authorization"));
}

/// "https://user@host:port".
std::string origin_of(const std::string& url) {
  return url.substr(0, url.find_first_of("/?#", url.find("//") + 2));
}

/// "host:port", or the host alone, as written.
std::string host_of(const std::string& url) {
  const std::string origin = origin_of(url);
  return origin.substr(origin.find_last_of("@/") + 1);
}

/// The path and query with their escapes as written. Poco::URI would turn "%2F" into "/".
std::string target_of(const std::string& url) {
  const std::string rest = url.substr(0, url.find('#')).substr(origin_of(url).size());
  std::string target = rest.starts_with('/') ? "" : "/";
  for (const unsigned char byte : rest) {
    if (byte <= ' ') throw Poco::SyntaxException();
    target += byte < 0x7f ? std::string(1, static_cast<char>(byte)) : fmt::format("%{:02X}", byte);
  }
  return target;
}

int post(const std::string& url, const std::string& body, Instant deadline, const std::stop_token& stop) {
  const Poco::URI receiver(origin_of(url));
  if (receiver.getHost().empty()) throw Poco::SyntaxException();
  const Poco::URI proxy(proxy_for(receiver.getScheme(), receiver.getHost()));
  if (!proxy.empty() && proxy.getScheme() != "http")
    throw InputError("the proxy's URL must start with http://");
  const wire::Endpoint destination{receiver.getHost(), receiver.getPort()};
  const wire::Endpoint relay{proxy.getHost(), proxy.getSpecifiedPort() != 0 ? proxy.getPort() : 1080};
  const bool secure = receiver.getScheme() == "https";

  HTTPRequest request("POST", target_of(url), "HTTP/1.1");
  request.setHost(host_of(url));
  request.set("User-Agent", fmt::format("blomers/{}", product_version()));
  request.setContentType("application/json");
  request.setContentLength(std::ssize(body));
  request.setKeepAlive(false);
  add_credentials(request, "Authorization", receiver);

  const StreamSocket socket = connect_to(proxy.empty() ? destination : relay, deadline, stop);
  SocketDeadline limit(socket, deadline, stop);
  if (!proxy.empty() && secure) {
    HTTPRequest tunnel("CONNECT", destination.to_string(), "HTTP/1.1");
    tunnel.setHost(destination.to_string());
    add_credentials(tunnel, "Proxy-Authorization", proxy);
    if (const int status = send_request(socket, tunnel, ""); status / 100 != 2)
      throw Error(fmt::format("the proxy answered with the status {}", status));
  } else if (!proxy.empty()) {
    request.setURI("http://" + destination.to_string() + request.getURI());
    add_credentials(request, "Proxy-Authorization", proxy);
  }
  return send_request(secure ? start_tls(socket, receiver.getHost()) : socket, request, body);
}

}  // namespace

std::optional<WebhookFailure> post_once(const std::string& url, const std::string& body,
                                        const std::stop_token& stop, Seconds time_limit) {
  const Instant deadline = system_clock().monotonic() + time_limit;
  try {
    const int status = post(url, body, deadline, stop);
    if (status / 100 == 2) return std::nullopt;
    return WebhookFailure{fmt::format("it answered with the status {}", status),
                          status >= 500 || status == 408 || status == 429};
  } catch (const Poco::SyntaxException&) {
    return WebhookFailure{"its URL, or the proxy's, is malformed",
                          false};  // Poco's message would repeat secrets
  } catch (const InputError& failure) {
    return WebhookFailure{failure.what(), false};
  } catch (const Poco::Exception& failure) {
    return WebhookFailure{system_clock().monotonic() < deadline ? failure.displayText()
                                                                : "it did not answer in time"};
  } catch (const std::exception& failure) {
    return WebhookFailure{failure.what()};
  }
}

void post_with_retries(const std::string& url, const std::string& body, const std::stop_token& stop) {
  const std::string host = host_of(url);
  for (int attempt = 1; !stop.stop_requested(); ++attempt) {
    const std::optional<WebhookFailure> failure = post_once(url, body, stop);
    if (!failure) return;
    if (!failure->transient || attempt == max_attempts)
      return log::error("an alert did not reach the webhook at {}: {}", host, failure->cause);
    if (attempt == 1) log::warning("the webhook at {} will be tried again: {}", host, failure->cause);
    sleep_for(webhook_backoff.before_retry(attempt - 1), stop);
  }
}

}  // namespace blomers::service
