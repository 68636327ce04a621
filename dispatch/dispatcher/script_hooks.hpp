// Wraps an engine so that a task's pre and post scripts run around its command, on this machine.
#pragma once

#include <map>

#include "dispatch/engines/engine.hpp"

namespace blomers::dispatch {

/// Each script has a record of its own, so a later dispatcher replays the steps and starts none twice.
class ScriptHooks final : public Engine {
 public:
  /// Both must outlive it.
  ScriptHooks(Engine& scripts, Engine& commands) : scripts_(scripts), commands_(commands) {}

  void start(const Order& order, Listener listener) override;
  void stop(const Order& order) override;
  void release(const std::string& folder) override { commands_.release(folder); }

 private:
  struct Attempt {
    Order order;
    Listener listener;
    Order step;  ///< the one under way
  };

  void run_command(Attempt& attempt);
  void run_post(Attempt& attempt, const Status& command);
  void run_step(Attempt& attempt, Order step, const Listener& then);
  void finish(const Attempt& attempt, const Status& status);
  Engine& engine_for(const Order& step) const { return step.step.empty() ? commands_ : scripts_; }

  Engine& scripts_;
  Engine& commands_;
  std::map<std::string, Attempt> attempts_;  ///< by stem
};

}  // namespace blomers::dispatch
