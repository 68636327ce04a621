// blomers dispatch: serves the user's queued jobs until it is stopped.
#include <fmt/core.h>

#include "cli/client/background_dispatcher.hpp"
#include "cli/client/batch/on_demand_dispatcher.hpp"
#include "cli/commands/commands.hpp"
#include "core/json.hpp"
#include "core/log.hpp"
#include "protocol/orders/json.hpp"

namespace blomers::cli {
namespace {

ExitStatus serve_jobs(Session& session, const dispatch::EngineSettings& settings) {
  const wire::Target target = session.target();
  const auto attached = [&, last = std::optional<std::string>()](const std::string& trouble) mutable {
    if (std::exchange(last, trouble) == trouble) return;
    if (trouble.empty()) return log::info("dispatching for {}", target.endpoint.to_string());
    log::warning("cannot dispatch for {}, and will keep trying: {}", target.endpoint.to_string(), trouble);
  };
  const auto ended = [&session](const orders::Order& order, const orders::Status& status) {
    Json line = orders::status_to_json(status);
    line.update({{"job", order.job}, {"task", order.task}, {"attempt", order.attempt}});
    if (!session.print_if_json(line)) log::info("job {}: {}", order.job, describe_end(order, status));
    std::ignore = std::fflush(stdout);
  };
  wire::EventLoop loop;
  loop.stop_on_signals();
  dispatch::Dispatcher dispatcher(loop, target, settings, {}, {.attached = attached, .ended = ended});
  dispatch::DelegationFollower follower(loop, target, settings, {}, {.ended = ended});
  loop.run();
  return ExitStatus::done;
}

}  // namespace

void add_dispatch(Session& session) {
  const auto settings = std::make_shared<dispatch::EngineSettings>();
  const Command command = session.command(
      "dispatch", "Run your queued jobs as the plan says, until stopped; running tasks continue after that");
  declare_engine_options(command, *settings);
  const auto idle_time = std::make_shared<std::optional<Seconds>>();
  command.option(
      "--until-idle", "TIME", [idle_time](const std::string& time) { *idle_time = parse_duration(time); },
      "Exit once you have had no job for this long; sbatch starts a dispatcher in this way");
  const auto background = std::make_shared<bool>(false);
  command.flag("--background", *background,
               "Start such a dispatcher, unless you have one, with the options in $BLOMERS_DISPATCH_OPTIONS");
  command.example("blomers dispatch --engine slurm")
      .example("systemctl --user enable --now blomers-dispatch")
      .action([settings, idle_time, background, &session] {
        if (*background) {
          if (*settings != dispatch::EngineSettings{} || *idle_time)
            throw InputError("--background takes its options from $BLOMERS_DISPATCH_OPTIONS");
          start_on_demand_dispatcher(session, std::filesystem::read_symlink("/proc/self/exe"));
          return ExitStatus::done;
        }
        if (!*idle_time) return serve_jobs(session, *settings);
        dispatch_until_idle(session, *settings, **idle_time);
        return ExitStatus::done;
      });
}

}  // namespace blomers::cli
