// A small service on a thread of its own, with whatever limits a test wants.
#pragma once

#include <atomic>
#include <future>
#include <thread>

#include "core/json.hpp"
#include "wire/server.hpp"

namespace blomers::test {

class EchoService {
 public:
  explicit EchoService(wire::Limits limits = {}, std::shared_ptr<const tls::Context> tls = nullptr,
                       const std::string& listen = "127.0.0.1:0")
      : server_(loop_, {&methods_, caller_of, limits}) {
    using enum wire::Role;
    const auto echo = [this](const wire::Call& call) {
      ++calls;
      call.reply(call.params());
    };
    methods_.add("echo", reader, "*", echo);
    methods_.add("change", admin, "value", echo);
    methods_.add("large", reader, "", [this](const wire::Call& call) {
      ++calls;
      call.reply_text('"' + std::string(1 << 20, 'x') + '"');
    });
    methods_.add("hold", reader, "", [this](const wire::Call& call) {
      held_.push_back(call);
      ++calls;
    });
    methods_.add("drop", reader, "", [this](const wire::Call& call) {
      held_.clear();
      call.reply_text("{}");
    });
    methods_.add_page("/page", reader, [] { return http::Response{.body = "text\n"}; });
    methods_.add_page("/secret", admin, [] { return http::Response{.body = "secret\n"}; });
    methods_.add_slow_page("/long", reader, [this](const wire::Methods::SendPage& send) {
      std::ignore = worker_.submit(
          [send](const std::stop_token&) { send({.body = std::string(9 << 20, 'x') + "end"}); });
    });
    server_.use_tls(std::move(tls));
    address = server_.listen(wire::Endpoint::parse(listen, 0)).to_string();
    std::promise<void> running;
    loop_.post([&running] { running.set_value(); });
    thread_ = std::jthread([this] { loop_.run(); });
    running.get_future().wait();
  }
  ~EchoService() { loop_.stop(); }

  std::string address;
  std::atomic<int> calls = 0;

 private:
  static wire::Caller caller_of(const wire::Credentials& shown) {
    if (shown.certificate) return {shown.certificate->name, wire::Role::submitter};
    if (!shown.token.empty())
      return shown.token == "right" ? wire::Caller{"ada", wire::Role::admin} : wire::Caller{};
    return wire::local_caller(shown);
  }

  wire::EventLoop loop_;
  wire::Methods methods_;
  std::vector<wire::Call> held_;
  wire::Server server_;
  Worker worker_{1, 8};
  std::jthread thread_;
};

/// The error code in a response; 0 if it has a result.
inline int code_of(const std::optional<std::string>& response) {
  const Json json = parse_json(response.value());
  return json.contains("result") ? 0 : json.at("error").at("code").get<int>();
}

}  // namespace blomers::test
