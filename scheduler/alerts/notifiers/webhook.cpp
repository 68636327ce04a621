#include "scheduler/alerts/notifiers/webhook.hpp"

#include <Poco/Net/HTTPBasicCredentials.h>
#include <Poco/Net/HTTPCredentials.h>
#include <Poco/Net/HTTPRequest.h>
#include <Poco/Net/HTTPResponse.h>
#include <Poco/Net/SocketStream.h>
#include <Poco/Net/StreamSocket.h>
#include <Poco/URI.h>
#include <fmt/core.h>

#include "core/clock.hpp"
#include "core/error.hpp"
#include "core/version.hpp"
#include "scheduler/alerts/notifiers/proxy.hpp"
#include "wire/net/endpoint.hpp"

namespace blomers::service {
namespace {

using Poco::Net::HTTPRequest;
using Poco::Net::StreamSocket;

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

std::string host_of(const std::string& url) {
  const std::string origin = origin_of(url);
  return origin.substr(origin.find_last_of("@/") + 1);
}

std::optional<DeliveryFailure> post_once(const std::string& url, const std::string& body,
                                         const std::stop_token& stop, Seconds time_limit) {
  const Instant deadline = system_clock().monotonic() + time_limit;
  try {
    const int status = post(url, body, deadline, stop);
    if (status / 100 == 2) return std::nullopt;
    return DeliveryFailure{fmt::format("it answered with the status {}", status),
                           status >= 500 || status == 408 || status == 429};
  } catch (const Poco::SyntaxException&) {
    return DeliveryFailure{"its URL, or the proxy's, is malformed",
                           false};  // Poco's message would repeat secrets
  } catch (const InputError& failure) {
    return DeliveryFailure{failure.what(), false};
  } catch (const Poco::Exception& failure) {
    return DeliveryFailure{system_clock().monotonic() < deadline ? failure.displayText()
                                                                 : "it did not answer in time"};
  } catch (const std::exception& failure) {
    return DeliveryFailure{failure.what()};
  }
}

void post_with_retries(const std::string& url, const std::string& body, const std::stop_token& stop,
                       std::string_view what) {
  deliver_with_retries([&] { return post_once(url, body, stop); }, what, "the webhook at " + host_of(url),
                       stop);
}

}  // namespace blomers::service
