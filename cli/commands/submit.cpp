// blomers submit: queues jobs, and says when they will end.
#include <fmt/core.h>

#include <set>

#include "cli/client/requests.hpp"
#include "cli/client/submission.hpp"
#include "cli/commands/commands.hpp"
#include "cli/options/job_input.hpp"
#include "cli/output/job_table.hpp"
#include "core/json.hpp"

namespace blomers::cli {
namespace {

/// The accepted jobs as the plan now has them; as they were accepted, if the scheduler has gone since.
Json planned_jobs(wire::Client& scheduler, const Json& accepted) {
  std::set<Json> ids;
  for (const Json& job : accepted) ids.insert(job.at("id"));
  Json jobs = Json::array();
  try {
    const Json page{{"after", ids.begin()->get<std::int64_t>() - 1}, {"limit", ids.size()}};
    const Json listed = with_hints(Json::object(), page,
                                   [&](const Json& params) { return scheduler.call("jobs.list", params); });
    for (const Json& job : member(listed, "jobs")) {
      if (ids.contains(job.at("id"))) jobs.push_back(job);
    }
  } catch (const wire::RpcError& error) {
    fmt::print(stderr, "blomers: the jobs are accepted, but their plan is not known: {}\n", error.what());
  }
  return jobs.size() == ids.size() ? jobs : accepted;
}

}  // namespace

void add_submit(Session& session) {
  struct Options {
    JobInput input;
    std::string key;
  };
  const auto options = std::make_shared<Options>();
  const Command command = session.command("submit", "Queue a command, a script, or the jobs of a file");
  options->input.declare(command);
  command
      .option("--key", "TEXT", options->key,
              "An idempotency key: submitting again with the same key queues nothing new")
      .example("blomers submit --start 02:00 --cores 8 -- make -j8")
      .example("blomers submit --after train --notify ann report.sh")
      .example("blomers submit examples/first.xml")
      .action([options, &session] {
        Json params = options->input.submission(session, false);
        if (options->input.has_command()) params["allow_namesakes"] = true;
        if (!options->key.empty()) params["key"] = options->key;
        const Json accepted = submit_once(session.scheduler(), std::move(params));
        const Json jobs = planned_jobs(session.scheduler(), member(accepted, "jobs"));
        if (!session.print_if_json({{"jobs", jobs}})) fmt::print("{}", job_table(jobs));
        return ExitStatus::done;
      });
}

}  // namespace blomers::cli
