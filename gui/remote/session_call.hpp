// Passes a session's calls to its network thread, and the results back. Only .cpp files include it.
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
      source_ = direct ? make_agent_source(loop_, targets, on_change)
                       : make_scheduler_source(loop_, targets.front(), on_change);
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
Callback<Value> Session::on_gui_thread(Callback<Value> reply) {
  return [this, generation = generation_, reply = std::move(reply)](Result<Value> result) {
    auto deliver = [this, generation, reply, result = std::move(result)]() mutable {
      if (generation == generation_) reply(std::move(result));
    };
    gui_calls_.post(std::move(deliver));
  };
}

template <class Value>
void Session::run_in_background(std::function<Value()> work, Callback<Value> reply) {
  std::ignore = file_readers_.submit(
      [work = std::move(work), deliver = on_gui_thread(std::move(reply))](const std::stop_token&) {
        try {
          deliver({work()});
        } catch (const std::exception& fault) {
          deliver({.error = to_qt(fault.what())});
        }
      });
}

template <class Value, class Read>
void Session::call(const QString& node, const std::string& method, Json params, Read read,
                   Callback<Value> reply) {
  network_->run([id = node.toStdString(), method, params = std::move(params),
                 done = read_then(std::move(read), on_gui_thread(std::move(reply)))](Source& source) {
    id.empty() ? source.call_scheduler(method, params, done) : source.call_node(id, method, params, done);
  });
}

}  // namespace blomers::gui
