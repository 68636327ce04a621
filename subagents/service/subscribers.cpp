#include "subagents/service/subscribers.hpp"

#include <algorithm>

#include "reports/formats/event_json.hpp"
#include "subagents/service/replies.hpp"

namespace blomers::agent {
namespace {

/// A subscriber with this much unsent misses reports: only the latest matter, and memory stays bounded.
constexpr std::size_t most_unsent_bytes = 1 << 20;

}  // namespace

bool Subscription::covers(const reports::NodeIdentity& identity, reports::Resource resource) const {
  return (node.empty() || node == identity.id) &&
         (resources.empty() || std::ranges::count(resources, resource) > 0);
}

bool Subscribers::Subscriber::offer(std::string_view method, std::string_view params) const {
  const auto peer = connection.lock();
  if (!peer || !peer->is_open() || peer->buffered() > most_unsent_bytes) return false;
  peer->notify_text(method, params);
  return true;
}

void Subscribers::Subscriber::send_latest(const Nodes& nodes) {
  const auto peer = connection.lock();
  if (!peer || peer->buffered() > most_unsent_bytes) return;
  behind = false;
  for (const auto& node : nodes) {
    for (const reports::SharedReport& report : node->latest.snapshot().values) {
      if (report && subscription.covers(node->identity, report->resource)) {
        peer->notify_text("report", report_notice(node->identity, *report));
      }
    }
  }
}

void Subscribers::add(const std::shared_ptr<wire::Connection>& connection, Subscription subscription,
                      const Nodes& nodes) {
  std::erase_if(subscribers_, [&](const Subscriber& other) { return other.connection.lock() == connection; });
  Subscriber& subscriber = subscribers_.emplace_back();
  subscriber.connection = connection;
  subscriber.subscription = std::move(subscription);
  subscriber.behind = true;
  if (subscriber.subscription.heartbeat) {
    subscriber.heartbeat.emplace(loop_, [&subscriber] { subscriber.offer("heartbeat", heartbeat_notice()); });
    subscriber.heartbeat->repeat(*subscriber.subscription.heartbeat);
  }
  // In this order, a report that comes meanwhile is sent twice rather than not at all.
  any_ = true;
  subscriber.send_latest(nodes);
}

void Subscribers::send(const reports::NodeIdentity& node, const reports::Report& report) {
  std::string notice;
  for (Subscriber& subscriber : subscribers_) {
    if (!subscriber.subscription.covers(node, report.resource)) continue;
    if (notice.empty()) notice = report_notice(node, report);
    subscriber.behind |= !subscriber.offer("report", notice);
  }
}

void Subscribers::send(const reports::NodeIdentity& node, const reports::Event& event) {
  for (const Subscriber& subscriber : subscribers_) {
    if (subscriber.subscription.covers(node, event.resource))
      subscriber.offer("event", reports::event_text(event));
  }
}

void Subscribers::send(const Nodes& nodes) {
  const std::string notice = nodes_reply(nodes);
  for (const Subscriber& subscriber : subscribers_) {
    if (const auto peer = subscriber.connection.lock()) peer->notify_text("nodes", notice);
  }
}

void Subscribers::catch_up(const Nodes& nodes) {
  std::erase_if(subscribers_, [](const Subscriber& subscriber) { return subscriber.connection.expired(); });
  any_ = !subscribers_.empty();
  for (Subscriber& subscriber : subscribers_) {
    if (subscriber.behind) subscriber.send_latest(nodes);
  }
}

}  // namespace blomers::agent
