// blomers jobs and blomers cancel: the queue, and taking jobs out of it.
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

void add_cancel(Session& session) {
  const auto names = std::make_shared<std::vector<std::string>>();
  session.command("cancel", "Take jobs out of the queue, and end their running tasks")
      .argument("JOB", *names, "A name or an ID")
      .example("blomers cancel film")
      .action([names, &session] {
        // Every name is looked up first, so that one wrong name cancels nothing.
        std::vector<Json> ids;
        for (const std::string& name : *names)
          ids.push_back(session.scheduler().call("jobs.get", {{"job", name}}).at("id"));
        Json jobs = Json::array();
        for (const Json& id : ids) jobs.push_back(session.scheduler().call("jobs.cancel", {{"job", id}}));
        if (!session.print_if_json({{"jobs", jobs}})) fmt::print("{}", job_table(jobs));
        return ExitStatus::done;
      });
}

}  // namespace blomers::cli
