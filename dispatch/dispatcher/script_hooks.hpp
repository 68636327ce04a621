// Wraps an engine so that a task's pre and post scripts run around its command, on this machine.
#pragma once

#include <map>
#include <optional>

#include "dispatch/engines/engine.hpp"

namespace blomers::dispatch {

/// Each script has a record of its own, so a later dispatcher replays the steps and starts none twice.
class ScriptHooks final : public Engine {
 public:
  /// Gets the end of the attempt, or nothing if its command is to run.
  using AfterReading = std::function<void(std::optional<Status>)>;
  /// The step between the pre script and the command of a task that has a `model::source_variable`.
  using ReadSource = std::function<void(const Order&, const std::string& source, AfterReading)>;

  /// Both engines must outlive it.
  ScriptHooks(Engine& scripts, Engine& commands, ReadSource read_source)
      : scripts_(scripts), commands_(commands), read_source_(std::move(read_source)) {}

  void start(const Order& order, Listener listener) override;
  void stop(const Order& order) override;
  void release(const std::string& folder) override { commands_.release(folder); }

 private:
  struct Attempt {
    Order order;
    Listener listener;
    Order step;  ///< the one under way; none while the source is read
    std::string source;
  };

  void read_source(Attempt& attempt);
  void run_command(Attempt& attempt);
  void run_post(Attempt& attempt, const Status& command);
  void run_step(Attempt& attempt, Order step, const Listener& then);
  void finish(const Attempt& attempt, const Status& status);
  Engine& engine_for(const Order& step) const { return step.step.empty() ? commands_ : scripts_; }

  Engine& scripts_;
  Engine& commands_;
  ReadSource read_source_;
  std::map<std::string, Attempt> attempts_;  ///< by stem
};

}  // namespace blomers::dispatch
