// Follows the load that others put on each node, and keeps the pool's forecasts fresh.
#pragma once

#include <deque>
#include <map>

#include "db/prediction/prediction_store.hpp"
#include "db/scheduler/group_commit.hpp"
#include "scheduler/nodes/live_pool.hpp"
#include "scheduler/prediction/settings.hpp"

namespace blomers::service {

/// An agent's own forecast includes our tasks, and a plan made on it would avoid the nodes that it has used.
/// So the scheduler keeps a series of its own for each node, without them. A node that is new to it has run
/// none, and starts from its agent's history.
class OutsideLoad {
 public:
  OutsideLoad(wire::EventLoop& loop, const Clock& clock, db::Database& database, GroupCommit& commits,
              nodes::LivePool& pool);

  void configure(const PredictionSettings& settings);

 private:
  struct Track {
    enum class Stage { unread, asking, following };

    Stage stage = Stage::unread;
    forecast::Forecaster cpu{prediction::ForecastOptions{}.period, {0, 1}};
    forecast::Forecaster memory{prediction::ForecastOptions{}.period, {0, 1}};
    Instant asked;
    Timestamp saved;
    bool queued = false;
  };

  void enqueue(const std::string& id, Track& track);
  void track_new_nodes();
  void sample();
  void work();
  void load_history(const nodes::LiveNode& node, Track& track);
  void refresh(const nodes::LiveNode& node, Track& track);
  void save(const std::string& id, Track& track);

  const Clock& clock_;
  db::PredictionStore store_;
  GroupCommit& commits_;
  nodes::LivePool& pool_;
  PredictionSettings settings_;
  std::map<std::string, Track> tracks_;  ///< by node ID
  std::deque<std::string> due_;
  bool forecasts_changed_ = false;
  Timestamp sampled_;
  /// The pool outlives this, and fails the calls that are still open as it goes.
  std::shared_ptr<bool> alive_ = std::make_shared<bool>();
  wire::Timer new_nodes_timer_;
  wire::Timer sample_timer_;
  wire::Timer work_timer_;
};

}  // namespace blomers::service
