// Runs Slurm's commands without blocking the loop.
#pragma once

#include <functional>
#include <list>
#include <optional>
#include <string>
#include <vector>

#include "dispatch/engines/child.hpp"

namespace blomers::dispatch {

/// They do not get those of the user's variables that would hide our jobs, or make sbatch wait or submit
/// many.
class SlurmCommands {
 public:
  struct Result {
    int status = 0;
    std::string output;
    std::string errors;
  };
  using Done = std::function<void(const Result&)>;

  explicit SlurmCommands(wire::EventLoop& loop);

  /// `done` may be empty. It is called at once if the command cannot be started.
  void run(const std::vector<std::string>& words, const std::string& input, const Done& done);
  std::size_t running() const { return children_.size(); }

 private:
  wire::EventLoop& loop_;
  std::vector<std::string> prefix_;
  std::list<std::optional<Child>> children_;
};

}  // namespace blomers::dispatch
