// blomers schedule: the scheduler's current plan.
#include "cli/commands/commands.hpp"
#include "cli/output/plan_output.hpp"
#include "core/json.hpp"
#include "planner/formats/plans/plan_json.hpp"

namespace blomers::cli {

void add_schedule(Session& session) {
  const auto output = std::make_shared<PlanOutput>();
  const Command command = session.command("schedule", "Draw the current plan as a Gantt chart");
  output->declare(command);
  command.example("blomers schedule")
      .example("blomers schedule --export plan.svg")
      .action([output, &session] {
        output->check(session);
        const Json answer = session.scheduler().call("schedule.get");
        output->deliver(formats::plan_from_json(answer), session, &answer);
        return ExitStatus::done;
      });
}

}  // namespace blomers::cli
