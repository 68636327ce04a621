// Thousands of agents on one thread. Each dials in over TLS and repeats what a real agent reported.
#pragma once

#include <atomic>
#include <map>
#include <thread>

#include "core/json_fwd.hpp"
#include "tests/support/services/services.hpp"
#include "wire/link.hpp"

namespace blomers::bench {

class Crowd {
 public:
  /// Enrols them, and then they dial. `reports` are those of a real snapshot.
  Crowd(const test::RunningScheduler& scheduler, int count, const Json& reports);
  ~Crowd();

  /// How often each agent reports each of cpu, memory, network and storage. Heartbeats come every 5 s,
  /// processes every 15 s, as from a busy machine, and the system every 30 s.
  std::atomic<int> seconds_between_reports = 20;
  std::atomic<std::int64_t> messages_sent = 0;
  std::atomic<int> connections_lost = 0;

 private:
  struct Member {
    std::string name;
    std::string part;
    wire::Target target;
    std::optional<wire::Link> link;
    bool subscribed = false;
  };

  void dial(Member& agent);
  void serve_subscribe(const wire::Call& call);
  void send_report(Member& member, const std::string& resource);
  void send_due();

  wire::EventLoop loop_;
  wire::Methods methods_;
  std::map<std::string, std::vector<std::string>> reports_;  ///< of each resource, some that differ
  std::vector<Member> members_;
  std::map<const wire::Connection*, Member*> by_connection_;
  Random random_{1};
  Instant paced_at_;
  double heartbeats_due_ = 0;
  double reports_due_ = 0;
  std::size_t heartbeats_ = 0;
  std::size_t rounds_ = 0;
  std::size_t dialled_ = 0;
  std::size_t subscriptions_ = 0;
  wire::Timer pace_;
  std::jthread thread_;
};

}  // namespace blomers::bench
