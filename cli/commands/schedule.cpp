// blomers schedule: the scheduler's current plan.
#include "cli/commands/commands.hpp"
#include "cli/output/plan_output.hpp"
#include "core/json.hpp"
#include "planner/formats/plans/plan_json.hpp"

namespace blomers::cli {
namespace {

Json fetch_schedule(Session& session, bool coarse) {
  constexpr Seconds time_to_place_every_task{600};
  try {
    if (coarse) return session.scheduler().call("schedule.get", {{"coarse", true}});
  } catch (const wire::RpcError& error) {
    if (error.fault() != wire::Fault::invalid_params) throw;  // that is an older scheduler's answer
  }
  return session.scheduler().call("schedule.get", Json::object(), time_to_place_every_task);
}

}  // namespace

void add_schedule(Session& session) {
  const auto output = std::make_shared<PlanOutput>();
  const Command command = session.command("schedule", "Draw the current plan as a Gantt chart");
  output->declare(command);
  command.example("blomers schedule")
      .example("blomers schedule --export plan.svg")
      .action([output, &session] {
        output->check(session);
        const Json answer = fetch_schedule(session, output->only_draws(session));
        output->deliver(formats::plan_from_json(answer), session, &answer);
        return ExitStatus::done;
      });
}

}  // namespace blomers::cli
