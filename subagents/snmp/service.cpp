#include "subagents/snmp/service.hpp"

#include <pthread.h>

#include <algorithm>
#include <future>
#include <list>
#include <thread>

#include "subagents/agentx/notification.hpp"
#include "subagents/agentx/responder.hpp"
#include "subagents/agentx/session.hpp"
#include "subagents/devices/poller.hpp"
#include "subagents/snmp/loop_adapter.hpp"

namespace blomers::snmp {
namespace {

/// Devices start this far apart, so that their answers do not all come, and fill memory, at once.
constexpr Seconds start_spacing{0.01};

ServedNode served_node(const ServiceOptions& options) {
  ServedNode node{options.node, {}, *options.latest, *options.control};
  for (const reports::Resource resource : reports::all_resources) {
    if (std::ranges::count(options.resources, resource) > 0) node.resources.push_back(resource);
  }
  return node;
}

}  // namespace

struct Service::State {
  struct NamedPoller {
    NamedPoller(State& state, PolledDevice& polled)
        : name(polled.device.name),
          adapter(state.loop, system_clock(), std::move(polled.device), polled.feeds, state.profiles,
                  state.last_start) {}

    std::string name;
    LoopAdapter<Poller> adapter;
  };

  void add(PolledDevice& polled) {
    last_start = std::max(system_clock().monotonic(), last_start + start_spacing);
    pollers.emplace_back(*this, polled);
  }

  wire::EventLoop loop;
  std::optional<Responder> responder;
  std::vector<Profile> profiles;
  std::optional<LoopAdapter<AgentxSession>> agentx;
  std::list<NamedPoller> pollers;
  Instant last_start;
  std::list<LoopAdapter<Probe>> probes;
  std::jthread thread;  ///< last, so that it ends before what it uses
};

Service::Service(ServiceOptions options) : state_(std::make_unique<State>()) {
  const Clock& clock = system_clock();
  wire::EventLoop& loop = state_->loop;
  if (!options.agentx.empty()) {
    state_->agentx.emplace(loop, clock, options.agentx, "blomers-agent",
                           state_->responder.emplace(served_node(options)));
  }
  state_->profiles = std::move(options.profiles);
  for (PolledDevice& polled : options.devices) state_->add(polled);
  state_->thread = std::jthread([&loop] { loop.run(); });
  pthread_setname_np(state_->thread.native_handle(), "snmp");
}

Service::~Service() {
  // A SET may have caused this shutdown, and the master still waits for the rest of its commits.
  state_->loop.post([&agentx = state_->agentx] {
    if (!agentx) return;
    agentx->call([](AgentxSession& session, Instant now) {
      if (session.poll_fd().fd >= 0) session.step(true, now);
    });
  });
  state_->loop.stop();
}

void Service::notify(reports::Event event) {
  if (!state_->agentx || !has_notification(event.kind)) return;
  state_->loop.post([&agentx = *state_->agentx, event = std::move(event)] {
    agentx.call([&](AgentxSession& session, Instant now) { session.notify(notification_of(event), now); });
  });
}

void Service::resample() {
  state_->loop.post([&pollers = state_->pollers] {
    Seconds delay{0};
    for (State::NamedPoller& named : pollers) {
      named.adapter.call([&](Poller& poller, Instant now) { poller.resample(now + delay); });
      delay += start_spacing;
    }
  });
}

void Service::add(PolledDevice polled) {
  state_->loop.post([&state = *state_, polled = std::move(polled)]() mutable { state.add(polled); });
}

void Service::remove(const std::string& name) {
  const auto removed = std::make_shared<std::promise<void>>();
  const std::future<void> done = removed->get_future();
  state_->loop.post([&pollers = state_->pollers, name, removed] {
    pollers.remove_if([&](const State::NamedPoller& named) { return named.name == name; });
    removed->set_value();
  });
  done.wait();
}

void Service::probe(ProbeRequest request) {
  state_->loop.post([&state = *state_, request = std::move(request)]() mutable {
    state.probes.remove_if([](const LoopAdapter<Probe>& adapter) { return adapter.machine().has_ended(); });
    const Clock& clock = system_clock();
    state.probes.emplace_back(state.loop, clock, std::move(request), state.profiles, clock.monotonic());
  });
}

}  // namespace blomers::snmp
