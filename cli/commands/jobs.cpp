// blomers jobs: the queue, and the latest finished jobs.
#include <fmt/core.h>

#include <algorithm>
#include <future>
#include <utility>

#include "cli/client/requests.hpp"
#include "cli/commands/commands.hpp"
#include "cli/output/job_table.hpp"
#include "core/json.hpp"

namespace blomers::cli {
namespace {

/// Small enough that a page, once parsed, stays in the processor's cache.
constexpr int jobs_in_a_page = 250;

/// Each page becomes rows on another thread, while the next is fetched.
class TableBuilder {
 public:
  void start(void (JobTable::*add)(const Json&), Json jobs) {
    if (adding_.valid()) adding_.get();
    adding_ = std::async(
        std::launch::async, [this, add](Json page) { (table_.*add)(std::exchange(page, {})); },
        std::move(jobs));
  }

  std::string finish() {
    adding_.get();
    return table_.to_string();
  }

 private:
  JobTable table_;
  std::future<void> adding_;
};

/// The params for the finished jobs before those of `page`; null if it has none.
Json earlier_than(const Json& page, int count) {
  const Json& jobs = page.at("jobs");
  if (jobs.empty() || !jobs.front().contains("ended")) return nullptr;
  return {{"finished", std::min(count, jobs_in_a_page)},
          {"limit", 0},
          {"ended_before", jobs.front().at("ended")},
          {"below", jobs.front().at("id")}};
}

/// The params for the unfinished jobs after those of `page`; null if there are none.
Json later_than(const Json& page) {
  if (!page.value("more", false) || page.at("jobs").empty()) return nullptr;
  return {{"finished", 0}, {"limit", jobs_in_a_page}, {"after", page.at("jobs").back().at("id")}};
}

std::string paged_job_table(wire::Client& scheduler, const Json& params) {
  const auto fetch = [&](Json paging) {
    paging["brief"] = true;
    return with_hints(params, paging, [&](const Json& all) { return scheduler.call("jobs.list", all); });
  };
  int finished = params.value("finished", 100);
  Json page = fetch({{"finished", std::min(finished, jobs_in_a_page)}, {"limit", jobs_in_a_page}});
  // A scheduler that does not count the unfinished jobs has no pages, and has given all.
  finished = page.contains("unfinished") ? finished - jobs_in_a_page : 0;
  Json earlier = earlier_than(page, finished);
  Json later = later_than(page);
  TableBuilder table;
  table.start(&JobTable::add, std::move(page["jobs"]));
  while (!later.is_null()) {
    page = fetch(later);
    later = later_than(page);
    table.start(&JobTable::add, std::move(page["jobs"]));
  }
  while (finished > 0 && !earlier.is_null()) {
    page = fetch(earlier);
    finished -= jobs_in_a_page;
    earlier = earlier_than(page, finished);
    table.start(&JobTable::add_at_top, std::move(page["jobs"]));
  }
  return table.finish();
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
