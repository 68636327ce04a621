// blomers schedule: the scheduler's current plan.
#include "cli/client/requests.hpp"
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
        constexpr Seconds time_to_place_every_task{600};
        const Json answer = with_hints(Json::object(), output->hints(session), [&](const Json& params) {
          return session.scheduler().call("schedule.get", params, time_to_place_every_task);
        });
        output->deliver(formats::plan_from_json(answer), session, &answer);
        return ExitStatus::done;
      });
}

}  // namespace blomers::cli
