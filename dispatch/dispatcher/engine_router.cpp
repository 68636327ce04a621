#include "dispatch/dispatcher/engine_router.hpp"

#include <fmt/format.h>

#include <array>

#include "core/process/system.hpp"
#include "core/text.hpp"
#include "dispatch/dispatcher/start_guard.hpp"
#include "dispatch/engines/drmaa/drmaa_engine.hpp"
#include "dispatch/engines/local/local_engine.hpp"
#include "dispatch/engines/slurm/slurm_engine.hpp"
#include "dispatch/engines/ssh/ssh_engine.hpp"

namespace blomers::dispatch {
namespace {

constexpr std::array<std::string_view, 5> engine_names{"auto", "local", "ssh", "slurm", "drmaa"};

std::unique_ptr<Engine> remote_engine(wire::EventLoop& loop, const Spool& spool,
                                      const EngineSettings& settings, const ClaimFunction& claim) {
  if (settings.kind != EngineKind::slurm && settings.slurm != SlurmSettings{})
    throw InputError("the options for Slurm need --engine slurm");
  if (settings.kind != EngineKind::drmaa && settings.drmaa != DrmaaSettings{})
    throw InputError("the options for DRMAA need --engine drmaa");
  if (settings.kind == EngineKind::drmaa)
    return std::make_unique<StartGuard>(loop, spool, claim,
                                        std::make_unique<DrmaaEngine>(loop, spool, settings.drmaa));
  if (settings.kind == EngineKind::slurm)
    return std::make_unique<StartGuard>(
        loop, spool, claim, std::make_unique<SlurmEngine>(loop, spool, SlurmOptions(settings.slurm)));
  return std::make_unique<SshEngine>(
      loop, spool, claim, SshSettings{settings.ssh_config, settings.lost_after, settings.accept_new_files});
}

}  // namespace

EngineKind parse_engine(std::string_view name) {
  const auto* const found = std::ranges::find(engine_names, to_lower(name));
  if (found == engine_names.end())
    throw InputError(fmt::format("{} is not one of {}", in_quotes(name), fmt::join(engine_names, ", ")));
  return static_cast<EngineKind>(found - engine_names.begin());
}

EngineRouter::EngineRouter(wire::EventLoop& loop, const EngineSettings& settings, const ClaimFunction& claim,
                           const ScriptHooks::ReadSource& read_source)
    : kind_(settings.kind),
      spool_(settings.spool),
      local_(std::make_unique<LocalEngine>(loop, spool_, claim)),
      remote_(remote_engine(loop, spool_, settings, claim)),
      here_(*local_, *local_, read_source),
      elsewhere_(*local_, *remote_, read_source),
      prune_(loop, [this] {
        spool_.prune(kept_for);
        prune_.start(Seconds{86400});
      }) {
  prune_.start(Seconds{2});  // not in the way of the first task
}

std::string EngineRouter::claimant() const {
  return fmt::format("{} {} {}", spool_.id(), host_name(), engine_names[static_cast<std::size_t>(kind_)]);
}

Engine& EngineRouter::route(const Order& order) {
  return kind_ == EngineKind::local || (kind_ == EngineKind::automatic && order.local) ? here_ : elsewhere_;
}

}  // namespace blomers::dispatch
