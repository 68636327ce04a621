// Webhooks against real HTTP and TLS servers on loopback.
#include "scheduler/alerts/notifiers/webhook.hpp"

#include <Poco/Net/ServerSocket.h>
#include <Poco/Net/StreamSocket.h>
#include <gmock/gmock.h>

#include <array>
#include <cstdlib>
#include <future>

#include "scheduler/alerts/notifiers/proxy.hpp"
#include "tests/support/folder.hpp"
#include "tests/wire/echo_service.hpp"

namespace blomers::test {
namespace {

using Poco::Net::StreamSocket;
using testing::HasSubstr;
using testing::StartsWith;

const std::string payload = R"({"jsonrpc":"2.0","method":"echo"})";

std::string receive(StreamSocket& socket) {
  std::array<char, 16'384> bytes{};
  return {bytes.data(), static_cast<std::size_t>(socket.receiveBytes(bytes.data(), sizeof bytes))};
}

void send(StreamSocket& socket, std::string_view bytes) {
  socket.sendBytes(bytes.data(), static_cast<int>(bytes.size()));
}

/// Accepts one connection, reads the head of a request, and hands the socket to `respond`.
class Receiver {
 public:
  explicit Receiver(const std::function<void(StreamSocket&)>& respond)
      : request_(std::async(std::launch::async, [this, respond] {
          std::string text;
          if (!listener_.poll(Poco::Timespan(60, 0), StreamSocket::SELECT_READ)) return text;
          StreamSocket socket = listener_.acceptConnection();
          for (std::string piece = " "; !piece.empty() && text.find("\r\n\r\n") == std::string::npos;)
            text += piece = receive(socket);
          respond(socket);
          return text;
        })) {}
  explicit Receiver(const char* response)
      : Receiver([response](StreamSocket& socket) { send(socket, response); }) {}

  std::string address() const { return listener_.address().toString(); }
  std::string request() { return request_.get(); }

 private:
  Poco::Net::ServerSocket listener_{Poco::Net::SocketAddress("127.0.0.1", 0)};
  std::future<std::string> request_;
};

class Webhook : public testing::Test {
 protected:
  Webhook() {
    for (const char* name :
         {"http_proxy", "https_proxy", "HTTPS_PROXY", "all_proxy", "ALL_PROXY", "no_proxy", "NO_PROXY"})
      unsetenv(name);
    setenv("SSL_CERT_FILE", folder_.write("trusted.pem", trusted_.certificate).c_str(), 1);
  }

  /// For a server whose certificate names `hosts`, and is valid for an hour from `age` ago.
  std::shared_ptr<const tls::Context> certified(const tls::KeyPair& authority, std::string_view hosts,
                                                Seconds age = {}) const {
    const std::string key = tls::new_private_key();
    return std::make_shared<const tls::Context>(
        authority.certificate,
        tls::KeyPair{key, tls::issue(authority, tls::public_key_of(key), tls::Kind::scheduler, "receiver",
                                     now_ - age, Seconds{3600}, hosts)});
  }

  /// "delivered", or why not.
  static std::string post(const std::string& url, Seconds limit = Seconds{60},
                          const std::stop_token& stop = {}) {
    const auto failure = service::post_once(url, payload, stop, limit);
    if (!failure) return "delivered";
    return (failure->transient ? "retry: " : "give up: ") + failure->cause;
  }

  ScratchFolder folder_;
  Timestamp now_ = system_clock().utc();
  tls::KeyPair trusted_ = tls::new_authority(now_);
};

TEST_F(Webhook, IsDeliveredOverHttpsByNameOrAddress) {
  const EchoService server({}, certified(trusted_, "localhost 127.0.0.1"));
  EXPECT_EQ(post("https://" + server.address + "/rpc"), "delivered");
  EXPECT_EQ(post("https://localhost" + server.address.substr(server.address.find(':'))), "delivered");
  EXPECT_EQ(server.calls, 2);
}

TEST_F(Webhook, RefusesACertificateThatIsUntrustedExpiredOrForAnotherHost) {
  for (const auto& context : {certified(tls::new_authority(now_), "localhost 127.0.0.1"),
                              certified(trusted_, "localhost 127.0.0.1", Seconds{7200}),
                              certified(trusted_, "other.example 127.0.0.2")}) {
    const EchoService server({}, context);
    for (const std::string host : {"127.0.0.1", "localhost"})
      EXPECT_THAT(post("https://" + host + server.address.substr(server.address.find(':'))),
                  HasSubstr("certificate verify failed"));
    EXPECT_EQ(server.calls, 0);
  }
}

TEST_F(Webhook, KeepsItsUrlAsWrittenAndFollowsNoRedirect) {
  Receiver receiver("HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 307 Moved\r\nLocation: /other\r\n\r\n");
  EXPECT_EQ(post("http://ada:p%40ss@" + receiver.address() + "/a%2Fb@é?x=%2C#part"),
            "give up: it answered with the status 307");
  EXPECT_THAT(receiver.request(), testing::AllOf(StartsWith("POST /a%2Fb@%C3%A9?x=%2C HTTP/1.1\r\n"),
                                                 HasSubstr("Authorization: Basic YWRhOnBAc3M=\r\n")));
  for (const std::string& rest :
       {std::string("/secret"), receiver.address() + "x/secret", receiver.address() + "/a secret"})
    EXPECT_EQ(post("http://" + rest), "give up: its URL, or the proxy's, is malformed");
}

TEST_F(Webhook, EndsAtItsTimeLimitOrWhenStopped) {
  const Receiver silent([](StreamSocket& socket) {
    while (!receive(socket).empty()) continue;
  });
  EXPECT_EQ(post("http://" + silent.address(), Seconds{1}), "retry: it did not answer in time");

  std::stop_source stop;
  const Receiver stopping([&](StreamSocket& socket) {
    stop.request_stop();
    while (!receive(socket).empty()) continue;
  });
  EXPECT_THAT(post("http://" + stopping.address(), Seconds{3600}, stop.get_token()), StartsWith("retry: "));
}

TEST_F(Webhook, GoesThroughAnHttpProxy) {
  const EchoService server;
  Receiver proxy("HTTP/1.1 200 OK\r\n\r\n");
  setenv("http_proxy", ("ada:p%40ss@" + proxy.address()).c_str(), 1);
  EXPECT_EQ(post("http://" + server.address + "/rpc"), "delivered");
  EXPECT_THAT(proxy.request(), testing::AllOf(StartsWith("POST http://" + server.address + "/rpc "),
                                              HasSubstr("Proxy-Authorization: Basic YWRhOnBAc3M=\r\n")));
  EXPECT_EQ(server.calls, 0);
}

TEST_F(Webhook, TunnelsHttpsThroughAProxy) {
  const EchoService server({}, certified(trusted_, "127.0.0.1"));
  Receiver proxy([&](StreamSocket& client) {
    StreamSocket upstream{Poco::Net::SocketAddress(server.address)};
    send(client, "HTTP/1.1 200 OK\r\n\r\n");
    const auto forward = [](StreamSocket& from, StreamSocket& to) {
      for (std::string bytes; !(bytes = receive(from)).empty();) send(to, bytes);
      to.shutdownSend();
    };
    const auto outward = std::async(std::launch::async, [&] { forward(client, upstream); });
    std::async(std::launch::async, [&] { forward(upstream, client); }).wait();
    outward.wait();
  });
  setenv("https_proxy", ("http://" + proxy.address()).c_str(), 1);
  EXPECT_EQ(post("https://" + server.address), "delivered");
  EXPECT_THAT(proxy.request(), StartsWith("CONNECT " + server.address + ' '));
  EXPECT_EQ(server.calls, 1);
}

TEST_F(Webhook, BypassesTheProxyForTheHostsInNoProxy) {
  setenv("all_proxy", "proxy.example:3128", 1);
  setenv("no_proxy", "lab.example, .farm.example,192.0.2.0/25,::1", 1);
  for (const char* host : {"lab.example", "chat.LAB.example", "farm.example", "192.0.2.7", "::1"})
    EXPECT_EQ(service::proxy_for("https", host), "") << host;
  for (const char* host : {"otherlab.example", "192.0.2.200", "::2"})
    EXPECT_EQ(service::proxy_for("https", host), "http://proxy.example:3128") << host;
}

}  // namespace
}  // namespace blomers::test
