#include "subagents/snmp/service.hpp"

#include <pthread.h>

#include <algorithm>
#include <deque>
#include <thread>

#include "subagents/agentx/session.hpp"
#include "subagents/devices/poller.hpp"
#include "subagents/snmp/loop_adapter.hpp"

namespace blomers::snmp {
namespace {

/// Devices start this far apart, so that their answers do not all come, and fill memory, at once.
constexpr Seconds start_spacing{0.01};

ServedNode served_node(const ServiceOptions& options) {
  ServedNode node{options.node, {}, *options.latest, *options.control};
  for (const reports::Resource resource : reports::standard_resources) {
    if (std::ranges::count(options.resources, resource) > 0) node.resources.push_back(resource);
  }
  return node;
}

}  // namespace

class Service::Thread {
 public:
  Thread(ServiceOptions options, const Clock& clock) {
    if (!options.agentx.empty()) agentx_.emplace(loop_, clock, options.agentx, served_node(options));
    Instant start = clock.monotonic();
    for (PolledDevice& polled : options.devices) {
      pollers_.emplace_back(loop_, clock, std::move(polled.device), polled.feeds, start);
      start += start_spacing;
    }
    thread_ = std::jthread([this] { loop_.run(); });
    pthread_setname_np(thread_.native_handle(), "snmp");
  }
  Thread(const Thread&) = delete;
  Thread& operator=(const Thread&) = delete;
  ~Thread() {
    // A SET may have caused this shutdown, and the master still waits for the rest of its commits.
    loop_.post([this] {
      if (!agentx_) return;
      agentx_->call([](AgentxSession& session, Instant now) {
        if (session.poll_fd().fd >= 0) session.step(true, now);
      });
    });
    loop_.stop();
  }

  void notify(reports::Event event) {
    if (!agentx_) return;
    loop_.post([this, event = std::move(event)] {
      agentx_->call([&](AgentxSession& session, Instant now) { session.notify(event, now); });
    });
  }

  void resample() {
    loop_.post([this] {
      Seconds delay{0};
      for (LoopAdapter<Poller>& adapter : pollers_) {
        adapter.call([&](Poller& poller, Instant now) { poller.resample(now + delay); });
        delay += start_spacing;
      }
    });
  }

 private:
  wire::EventLoop loop_;
  std::optional<LoopAdapter<AgentxSession>> agentx_;
  std::deque<LoopAdapter<Poller>> pollers_;
  std::jthread thread_;  ///< last, so that it ends before what it uses
};

Service::Service(ServiceOptions options)
    : thread_(std::make_unique<Thread>(std::move(options), system_clock())) {}
Service::~Service() = default;

void Service::notify(reports::Event event) {
  thread_->notify(std::move(event));
}

void Service::resample() {
  thread_->resample();
}

}  // namespace blomers::snmp
