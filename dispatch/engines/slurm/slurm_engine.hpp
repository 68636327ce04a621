// Runs each attempt as a Slurm batch job on the node that the plan names.
#pragma once

#include <list>
#include <map>

#include "dispatch/engines/child.hpp"
#include "dispatch/engines/engine.hpp"
#include "dispatch/engines/spool.hpp"

namespace blomers::dispatch {

/// The nodes must see the spool. An outcome comes from the attempt's record there, since Slurm forgets
/// its jobs and may use an ID again; Slurm is asked only about attempts that leave none. It belongs
/// behind a StartGuard.
class SlurmEngine final : public Engine {
 public:
  SlurmEngine(wire::EventLoop& loop, Spool spool);

  void start(const Order& order, Listener listener) override;
  void stop(const Order& order) override;

 private:
  struct Attempt {
    Order order;
    Listener listener;
    std::string path;  ///< of its files, less their endings
    Timestamp given;
    std::string last_line;
    bool submitting = false;
    bool node_down = false;
    int absences = 0;  ///< the polls in a row at which Slurm was not running it
  };
  using Finished = std::function<void(int status, const std::string& output, const std::string& errors)>;

  void run_tool(std::vector<std::string> arguments, const std::string& input, const Finished& finished);
  void submit_waiting();
  void read_records();
  void poll_queue();
  void reconcile(const std::string& name, const std::string& state);
  bool may_have_lost_record(const Attempt& attempt) const;
  void finish(const std::string& name, const Status& status);

  wire::EventLoop& loop_;
  Spool spool_;
  std::map<std::string, Attempt> attempts_;  ///< by the batch job's name
  std::list<std::string> unsubmitted_;
  std::list<std::optional<Child>> tools_;
  bool polling_ = false;
  wire::Timer submit_;
  wire::Timer read_;
  wire::Timer poll_;
};

}  // namespace blomers::dispatch
