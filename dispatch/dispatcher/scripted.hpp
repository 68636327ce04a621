// Wraps an engine so that a task's pre and post scripts run around its command, on this machine.
#pragma once

#include <map>

#include "dispatch/engines/engine.hpp"

namespace blomers::dispatch {

/// Each script has a record of its own, so a later dispatcher replays the steps and starts none twice.
class Scripted final : public Engine {
 public:
  /// Both must outlive it.
  Scripted(Engine& scripts, Engine& commands) : scripts_(scripts), commands_(commands) {}

  void start(const Order& order, Listener listener) override;
  void stop(const Order& order) override;
  void release(const std::string& folder) override { commands_.release(folder); }

 private:
  struct Errand {
    Order order;
    Listener listener;
    Order step;  ///< the one under way
  };

  void run_command(Errand& errand);
  void run_post(Errand& errand, const Status& command);
  void run_step(Errand& errand, Order step, const Listener& then);
  void finish(const Errand& errand, const Status& status);
  Engine& engine_for(const Order& step) const { return step.step.empty() ? commands_ : scripts_; }

  Engine& scripts_;
  Engine& commands_;
  std::map<std::string, Errand> errands_;  ///< by stem
};

}  // namespace blomers::dispatch
