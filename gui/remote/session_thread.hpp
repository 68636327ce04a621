// How a session's questions cross to its network thread, and the answers back. For its own source files.
#pragma once

#include <thread>

#include "core/json.hpp"
#include "gui/remote/session.hpp"
#include "gui/remote/source.hpp"

namespace blomers::gui {

class Session::NetworkThread {
 public:
  ~NetworkThread() {
    loop_.post([this] {
      source_.reset();
      loop_.stop();
    });
  }

  void open(bool direct, std::vector<wire::Target> targets, Source::OnChange on_change) {
    loop_.post([this, direct, targets = std::move(targets), on_change = std::move(on_change)] {
      source_ = direct ? through_agents(loop_, targets, on_change)
                       : through_scheduler(loop_, targets.front(), on_change);
    });
  }

  void run(std::function<void(Source&)> work) {
    loop_.post([this, work = std::move(work)] {
      if (source_) work(*source_);
    });
  }

 private:
  wire::EventLoop loop_;
  std::unique_ptr<Source> source_;
  std::jthread thread_{[this] { loop_.run(); }};
};

template <class Value>
Reply<Value> Session::on_this_thread(Reply<Value> reply) {
  return [this, asked_in = generation_, reply = std::move(reply)](Answer<Value> answer) {
    auto deliver = [this, asked_in, reply, answer = std::move(answer)]() mutable {
      if (asked_in == generation_) reply(std::move(answer));
    };
    mailbox_.post(std::move(deliver));
  };
}

/// Asks the agent of `node`, or without one the scheduler.
template <class Value, class Read>
void Session::ask(const QString& node, const std::string& method, Json params, Read read,
                  Reply<Value> reply) {
  network_->run([id = node.toStdString(), method, params = std::move(params),
                 done = read_then(std::move(read), on_this_thread(std::move(reply)))](Source& source) {
    id.empty() ? source.ask_scheduler(method, params, done) : source.ask_node(id, method, params, done);
  });
}

}  // namespace blomers::gui
