// The connections that have subscribed, and what each of them is sent.
#pragma once

#include <atomic>
#include <list>

#include "reports/event.hpp"
#include "subagents/service/node.hpp"
#include "wire/connection.hpp"

namespace blomers::agent {

struct Subscription {
  std::string node;                          ///< its ID; empty for all
  std::vector<reports::Resource> resources;  ///< empty for all
  std::optional<Seconds> heartbeat;

  bool covers(const reports::NodeIdentity& identity, reports::Resource resource) const;
};

/// For the loop's thread, except `any`.
class Subscribers {
 public:
  explicit Subscribers(wire::EventLoop& loop) : loop_(loop) {}

  /// From any thread, so that no report is handed over while nobody listens.
  bool any() const { return any_; }

  /// Sends the latest reports, and from then on each new one.
  void add(const std::shared_ptr<wire::Connection>& connection, Subscription subscription,
           const Nodes& nodes);

  void send(const reports::NodeIdentity& node, const reports::Report& report);
  void send(const reports::NodeIdentity& node, const reports::Event& event);
  void send(const Nodes& nodes);

  /// Forgets closed connections, and sends the latest reports to those who missed some and can take them now.
  void catch_up(const Nodes& nodes);

 private:
  struct Subscriber {
    std::weak_ptr<wire::Connection> connection;
    Subscription subscription;
    std::optional<wire::Timer> heartbeat;
    bool behind = false;

    /// False if it is gone, or too far behind to be sent more.
    bool offer(std::string_view method, std::string_view params) const;
    void send_latest(const Nodes& nodes);
  };

  wire::EventLoop& loop_;
  std::list<Subscriber> subscribers_;
  std::atomic<bool> any_ = false;
};

}  // namespace blomers::agent
