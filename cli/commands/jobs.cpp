// blomers jobs: the queue, and the latest finished jobs.
#include <fmt/core.h>

#include "cli/commands/commands.hpp"
#include "cli/output/job_table.hpp"
#include "core/json.hpp"

namespace blomers::cli {

void add_jobs(Session& session) {
  const auto params = std::make_shared<Json>(Json::object());
  session.command("jobs", "List the queued jobs, and the latest finished ones")
      .option(
          "--user", "NAME", [params](const std::string& user) { (*params)["user"] = user; },
          "List only this user's jobs")
      .option(
          "--finished", "N",
          [params](const std::string& count) {
            (*params)["finished"] = parse_whole_number(count, 0, 100'000);
          },
          "How many finished jobs to list (100)")
      .example("blomers jobs --finished 0")
      .action([params, &session] {
        const Json result = session.scheduler().call("jobs.list", *params);
        if (!session.print_if_json(result)) fmt::print("{}", job_table(member(result, "jobs")));
        return ExitStatus::done;
      });
}

}  // namespace blomers::cli
