// Carries out a scheduler's orders as the user, and reports back.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <vector>

#include "dispatch/dispatcher/engine_router.hpp"
#include "dispatch/dispatcher/source_reader.hpp"
#include "wire/link.hpp"

namespace blomers::dispatch {

/// It keeps nothing that the scheduler and the spool do not, so it may be killed at any moment. It
/// holds its orders on a lease: if it stops renewing that, the scheduler takes back what has not started.
class Dispatcher {
 public:
  /// With neither `key` nor `jobs`, it serves all of the user's jobs that no other dispatcher asks for.
  struct Scope {
    std::string key;  ///< of a submission, which may be yet to come
    std::vector<std::int64_t> jobs;
    std::string pass;  ///< in place of both, for one job that was delegated to this scheduler
  };

  /// Any may be empty.
  struct Events {
    /// `trouble` says why it is not attached. During a failover, that is told only once the wait is over.
    std::function<void(const std::string& trouble)> attached;
    std::function<void(Order&)> validate;  ///< may change an order, or refuse it by throwing an Error
    std::function<void(const Order&, const Status&)> ended;
  };

  /// Dials at once, and again whenever the connection is lost. Throws an Error.
  Dispatcher(wire::EventLoop& loop, wire::Target scheduler, const EngineSettings& settings, Scope scope,
             Events events);

  const Spool& spool() const { return engines_.spool(); }
  /// Whether the scheduler has the end of every attempt that it has ordered.
  bool idle() const { return active_.empty(); }
  /// For when the jobs that it served are known to have ended.
  void release_all();

 private:
  void introduce(wire::Connection& connection);
  void attach(bool with_lease);
  void close_on(const wire::RpcError& error);
  void accept(Order order);
  void warn_of_wait(const Order& order, const Status& status);
  void on_status(const Order& order, const Status& status);
  void supersede_twin_of(const Order& winner);
  void report();
  void claim(const Order& order, std::function<void(bool)> answer);
  void send_claims();

  Scope scope_;
  Events events_;
  std::string name_;
  SourceReader sources_;
  EngineRouter engines_;
  std::map<std::string, Order> speculative_;  ///< by stem: those that have not ended, and may have a twin
  std::set<std::string> folders_;
  std::set<std::string> active_;              ///< stems, until the scheduler has their ends on disk
  std::map<std::string, Status> unreported_;  ///< by stem
  bool reporting_ = false;
  std::map<std::string, std::function<void(bool)>> claims_;  ///< not yet answered, by stem
  bool claiming_ = false;
  bool attached_ = false;
  std::optional<Instant> failover_due_;  ///< set by the first refusal for want of a primary
  std::string last_warning_;
  Instant next_warning_;
  wire::Timer report_;
  wire::Timer send_claims_;
  wire::Timer renew_;
  wire::Methods methods_;
  wire::Link link_;
};

}  // namespace blomers::dispatch
