// blomers jobs: the queue, and the latest finished jobs.
#include <fmt/core.h>

#include <future>
#include <utility>

#include "cli/client/requests.hpp"
#include "cli/commands/commands.hpp"
#include "cli/output/job_table.hpp"
#include "core/json.hpp"

namespace blomers::cli {
namespace {

/// Each page becomes rows on another thread, while the next is fetched.
std::string paged_job_table(wire::Client& scheduler, Json params) {
  const auto list = [&](const Json& all) { return scheduler.call("jobs.list", all); };
  JobTable table;
  std::future<void> adding;
  for (bool more = true; more;) {
    Json page = with_hints(params, {{"limit", 5000}}, list);
    more = page.value("more", false) && !page.at("jobs").empty();
    if (more) params.update({{"finished", 0}, {"after", page["jobs"].back().at("id")}});
    if (adding.valid()) adding.get();
    adding = std::async(
        std::launch::async, [&table](Json taken) { table.add(std::exchange(taken["jobs"], {})); },
        std::move(page));
  }
  adding.get();
  return table.to_string();
}

}  // namespace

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
        if (session.json()) {
          session.print_if_json(session.scheduler().call("jobs.list", *params));
        } else {
          fmt::print("{}", paged_job_table(session.scheduler(), *params));
        }
        return ExitStatus::done;
      });
}

}  // namespace blomers::cli
