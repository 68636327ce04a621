// The engines that a user has chosen, behind the interface of one.
#pragma once

#include <filesystem>
#include <memory>

#include "dispatch/dispatcher/script_hooks.hpp"
#include "dispatch/engines/drmaa/drmaa_settings.hpp"
#include "dispatch/engines/slurm/slurm_options.hpp"
#include "dispatch/engines/spool.hpp"
#include "wire/net/event_loop.hpp"

namespace blomers::dispatch {

enum class EngineKind {
  automatic,  ///< local processes on this machine, and OpenSSH to the others
  local,
  ssh,
  slurm,
  drmaa,
};

/// Throws an InputError.
EngineKind parse_engine(std::string_view name);

struct EngineSettings {
  EngineKind kind = EngineKind::automatic;
  std::filesystem::path spool;   ///< empty for the user's usual one
  std::string ssh_config;        ///< empty for the user's own
  Seconds lost_after{120};       ///< for which a node is down before its work goes elsewhere
  bool accept_new_files = true;  ///< from SSH nodes, though no task names them
  SlurmSettings slurm;
  DrmaaSettings drmaa;

  friend bool operator==(const EngineSettings&, const EngineSettings&) = default;
};

/// Unlike other engines it throws nothing from `start`, and so may call the listener from within.
class EngineRouter final : public Engine {
 public:
  EngineRouter(wire::EventLoop& loop, const EngineSettings& settings, const ClaimFunction& claim,
               const ScriptHooks::ReadSource& read_source);

  void start(const Order& order, Listener listener) override {
    route(order).start(order, std::move(listener));
  }
  void stop(const Order& order) override { route(order).stop(order); }
  void release(const std::string& folder) override {
    here_.release(folder);
    elsewhere_.release(folder);
  }

  const Spool& spool() const { return spool_; }
  /// The same for all dispatchers that can find each other's attempts, and for no other.
  std::string claimant() const;

 private:
  Engine& route(const Order& order);

  EngineKind kind_;
  Spool spool_;
  std::unique_ptr<Engine> local_;
  std::unique_ptr<Engine> remote_;
  ScriptHooks here_;
  ScriptHooks elsewhere_;
  wire::Timer prune_;
};

}  // namespace blomers::dispatch
