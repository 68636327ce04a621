// Runs each attempt as a Slurm batch job on the nodes that the plan names.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <utility>

#include "dispatch/engines/batch/batch_attempt.hpp"
#include "dispatch/engines/slurm/batch_job.hpp"
#include "dispatch/engines/slurm/cluster.hpp"
#include "dispatch/engines/slurm/slurm_commands.hpp"
#include "dispatch/engines/slurm/slurm_options.hpp"
#include "dispatch/engines/spool.hpp"

namespace blomers::dispatch {

/// The nodes must see the spool. An outcome comes from the attempt's record there, since Slurm forgets its
/// jobs. Slurm's own word overrules it where Slurm ended the job.
class SlurmEngine final : public Engine {
 public:
  SlurmEngine(wire::EventLoop& loop, Spool spool, SlurmOptions options);

  void start(const Order& order, Listener listener) override;
  void stop(const Order& order) override;

 private:
  enum class Phase {
    inherited,  ///< from an earlier dispatcher, which may have submitted it
    unsubmitted,
    submitting,
    submitted,  ///< or sbatch has failed, and it may be
    finished,
  };

  struct Attempt : BatchAttempt {
    Phase phase = Phase::unsubmitted;
    Status if_absent;  ///< its end, should it prove never to have started
    bool time_min_refused = false;

    bool is_followed() const { return phase == Phase::inherited || phase == Phase::submitted; }
  };

  /// One of the questions that Slurm is asked again and again.
  struct Query {
    bool running = false;
    Instant asked = Instant::min();
    Instant answered_as_of = Instant::min();
  };

  void step();
  void advance(Attempt& attempt, Instant now);
  void read_record(Attempt& attempt, Instant now);
  void send_stop(Attempt& attempt);
  void cancel_if_pending(const Order& order);
  void submit(Attempt& attempt, Instant now);
  void on_submitted(Attempt& attempt, const SlurmCommands::Result& result);

  void read_cluster();
  void read_queue();
  void reconcile(Attempt& attempt, const BatchJob* job);
  void on_pending(Attempt& attempt, const BatchJob& job);
  void on_gone(Attempt& attempt, const BatchJob* job);

  bool withdraw(Attempt& attempt, const Status& status);
  void give_up(Attempt& attempt, const Status& status);
  void finish(Attempt& attempt, const Status& status);

  Spool spool_;
  SlurmOptions options_;
  SlurmCommands commands_;
  std::map<std::pair<std::int64_t, std::string>, Attempt> attempts_;  ///< by number and job's folder
  SlurmCluster cluster_;
  Query cluster_query_;
  Query queue_query_;
  Instant paused_until_;  ///< nothing is submitted before this
  std::string pause_cause_;
  wire::Timer step_;
};

}  // namespace blomers::dispatch
