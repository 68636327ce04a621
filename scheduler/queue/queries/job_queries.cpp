#include "scheduler/queue/queries/job_queries.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <climits>
#include <set>
#include <utility>

#include "core/json.hpp"
#include "reports/formats/json_writer.hpp"
#include "scheduler/queue/queries/job_lookup.hpp"
#include "scheduler/queue/queries/job_views.hpp"
#include "scheduler/queue/submission.hpp"

namespace blomers::service {
namespace {

int count_named(const Json& params, std::string_view key, int otherwise, int most) {
  const std::optional<int> count = optional_member<int>(params, key);
  if (count && (*count < 0 || *count > most)) refuse_member(key, fmt::format("from 0 to {}", most));
  return count.value_or(otherwise);
}

/// Starts an answer with the members of `object`, so that long lists can follow with no tree built for them.
reports::JsonWriter starting_with(const Json& object) {
  reports::JsonWriter json;
  json.begin_object();
  for (const auto& [name, value] : object.items()) json.key(name).raw(dump_json(value));
  return json;
}

struct JobRequest {
  db::JobRow job;
  db::AttemptFilter filter;
  bool with_runs = false;
  bool with_definition = false;
  LiveProgress live;
};

std::string job_text(const db::JobJournal& journal, const wire::Caller& caller, const JobRequest& request,
                     const Json& summary) {
  const auto& [job, filter, with_runs, with_definition, live] = request;
  reports::JsonWriter json = starting_with(summary);
  if (with_definition)
    json.key("definition").raw(dump_json(definition_for(caller, job, journal, filter.task)));
  if (with_runs) {  // before the attempts, so that a run that has ended has no open one
    json.key("runs").begin_array();
    for (const db::RunRow& run : current_runs(journal, job, live, filter.task))
      json.raw(dump_json(run_json(run)));
    json.end_array();
  }
  db::AttemptFilter one_more = filter;
  if (filter.limit >= 0) ++one_more.limit;
  std::vector<db::AttemptRow> attempts = journal.attempts(job.id, one_more);
  if (std::ssize(attempts) == one_more.limit) {
    attempts.erase(filter.latest ? attempts.begin() : attempts.end() - 1);
    json.key("more").flag(true);
  }
  const bool owner = may_manage(caller, job);
  SweepValues sweep_values(journal, job.id);
  json.key("attempts").begin_array();
  for (const db::AttemptRow& row : attempts) {
    Json attempt = attempt_json(job, row, live, owner);
    if (owner) sweep_values.add_to(attempt);
    json.raw(dump_json(attempt));
  }
  return json.end_array().end_object().take();
}

}  // namespace

JobQueries::JobQueries(wire::Methods& methods, wire::EventLoop& loop, const Clock& clock,
                       const PersistentQueue& jobs, Planning& planning, TaskExecution& execution)
    : loop_(loop),
      clock_(clock),
      jobs_(jobs),
      planning_(planning),
      execution_(execution),
      summaries_(jobs, planning, execution),
      slices_(loop),
      small_reads_(jobs.journal().database()),
      large_reads_(jobs.journal().database()) {
  using enum wire::Role;
  methods.add("jobs.list", reader, "user finished ended_before below after limit brief",
              std::bind_front(&JobQueries::list, this));
  methods.add("jobs.get", reader, "job only_attempts_after task failed limit latest definition",
              std::bind_front(&JobQueries::get, this));
  methods.add("jobs.status", reader, "jobs user since", std::bind_front(&JobQueries::status, this));
  methods.add("jobs.wait", reader, "jobs timeout", std::bind_front(&JobQueries::wait, this));
  methods.add("schedule.past", reader, "since limit", std::bind_front(&JobQueries::list_past, this));
}

void JobQueries::set_remote_jobs(RemoteJobs& jobs) {
  remote_jobs_ = &jobs;
  summaries_.set_remote_jobs(jobs);
}

struct JobQueries::UnfinishedPage {
  std::vector<queue::JobId> ids;  ///< ascending
  std::size_t total = 0;          ///< on all pages
  bool has_more = false;
};

void JobQueries::list(const wire::Call& call) {
  const Json& params = call.params();
  const std::string user = optional_member<std::string>(params, "user").value_or("");
  const int count = count_named(params, "finished", 100, 100'000);
  db::EndOrder before{.id = optional_member<std::int64_t>(params, "below").value_or(0)};
  if (const auto time = optional_member<double>(params, "ended_before"))
    before.ended = from_unix_seconds(*time);
  const auto after = optional_member<std::int64_t>(params, "after").value_or(0);
  const int limit = count_named(params, "limit", INT_MAX, INT_MAX);
  const auto detail = optional_member<bool>(params, "brief").value_or(false) ? JobSummaries::Detail::brief
                                                                             : JobSummaries::Detail::whole;
  // A table may have hundreds of pages, so only its first pays for a new plan and for the count.
  const bool is_later_page =
      detail == JobSummaries::Detail::brief && (after > 0 || params.contains("ended_before"));
  const auto answer = [=, this] {
    const auto page =
        std::make_shared<const UnfinishedPage>(unfinished_jobs(user, after, limit, !is_later_page));
    const auto reply = [=, this](const std::shared_ptr<std::vector<db::JobRow>>& finished) {
      Json rest = is_later_page ? Json::object() : Json{{"unfinished", page->total}};
      if (page->has_more) rest["more"] = true;
      const auto entry = [this, finished, page, detail](std::size_t i) {
        return i < finished->size() ? summaries_.text_of((*finished)[i], detail)
                                    : summaries_.text_of(page->ids[i - finished->size()], detail);
      };
      reply_with_jobs(call, finished->size() + page->ids.size(), entry, rest);
    };
    if (count == 0) return reply(std::make_shared<std::vector<db::JobRow>>());
    reader_for(count).read(call, [=, this](db::Database& database) {
      const auto finished =
          std::make_shared<std::vector<db::JobRow>>(db::JobJournal(database).finished(user, count, before));
      // One that has ended since the queue was looked at keeps its place there.
      std::erase_if(*finished,
                    [&](const db::JobRow& row) { return std::ranges::binary_search(page->ids, row.id); });
      loop_.dispatch([reply, finished] { reply(finished); });
    });
  };
  is_later_page ? answer() : planning_.when_current(answer);
}

JobQueries::UnfinishedPage JobQueries::unfinished_jobs(const std::string& user, queue::JobId after, int limit,
                                                       bool is_counted) const {
  const auto& queued = jobs_.queue().jobs();
  const auto is_wanted = [&](const auto& entry) { return user.empty() || entry.second.job().user == user; };
  UnfinishedPage page;
  if (is_counted) page.total = user.empty() ? queued.size() : std::ranges::count_if(queued, is_wanted);
  for (auto next = queued.upper_bound(after); next != queued.end() && std::ssize(page.ids) <= limit; ++next) {
    if (is_wanted(*next)) page.ids.push_back(next->first);
  }
  const std::vector<queue::JobId> delegated = remote_jobs_->delegated_jobs();
  std::set<queue::JobId> others(delegated.begin(), delegated.end());
  for (const auto& [id, cause] : jobs_.unreadable()) others.insert(id);
  for (const queue::JobId id : others) {
    if (queued.contains(id) || (!user.empty() && jobs_.journal().find(id).value().user != user)) continue;
    ++page.total;
    if (id > after) page.ids.insert(std::ranges::lower_bound(page.ids, id), id);
  }
  page.has_more = std::ssize(page.ids) > limit;
  if (page.has_more) page.ids.resize(limit);
  return page;
}

void JobQueries::reply_with_jobs(const wire::Call& call, std::size_t count,
                                 std::function<std::string(std::size_t)> entry, Json rest) {
  const auto entries = std::make_shared<std::vector<std::string>>();
  entries->reserve(count);
  const auto reply = [call, entries, members = std::move(rest)] {
    reports::JsonWriter json = starting_with(members);
    json.key("jobs").begin_array();
    for (const std::string& text : std::exchange(*entries, {})) {
      if (!text.empty()) json.raw(text);
    }
    call.reply_text(json.end_array().end_object().take());
  };
  // The worker also frees what `entry` holds.
  const auto shared_entry = std::make_shared<std::function<std::string(std::size_t)>>(std::move(entry));
  slices_.run(
      call, count, [entries, shared_entry](std::size_t i) { entries->push_back((*shared_entry)(i)); },
      [this, call, count, reply, shared_entry] {
        constexpr std::size_t quick_to_join = 1000;
        if (count <= quick_to_join) return reply();
        small_reads_.read(call, [reply, shared_entry](db::Database&) {
          reply();
          *shared_entry = nullptr;
        });
      });
}

void JobQueries::get(const wire::Call& call) {
  const Json& params = call.params();
  const auto is_set = [&](std::string_view key) {
    return optional_member<bool>(params, key).value_or(false);
  };
  const auto after = optional_member<std::int64_t>(params, "only_attempts_after");
  JobRequest request{.job = job_named_in(call, jobs_.journal()),
                     .filter = {.after = after.value_or(0),
                                .task = optional_member<std::string>(params, "task").value_or(""),
                                .failed = is_set("failed"),
                                .limit = count_named(params, "limit", -1, 100'000),
                                .latest = is_set("latest")}};
  const db::JobRow& job = request.job;
  const bool readable = !jobs_.unreadable().contains(job.id);
  request.with_runs = readable && !after;
  request.with_definition = readable && (!after || is_set("definition"));
  const bool owner = may_manage(call.caller(), job);
  Json summary = summaries_.of(job);
  if (const auto promised = jobs_.promised_end(job.id)) summary["promised"] = promise_json(*promised);
  if (owner) summary["key"] = jobs_.journal().key(job.id);
  if (remote_jobs_->runs_remotely(job)) {
    if (request.with_definition)
      summary["definition"] = definition_for(call.caller(), job, jobs_.journal(), request.filter.task);
    return remote_jobs_->get(call, job, summary, owner);
  }
  request.live = live_progress(jobs_.queue(), execution_.attempts(), job.id, request.filter);
  const bool is_page = !request.with_definition && !request.filter.failed && request.filter.limit >= 0;
  const bool is_empty = !request.with_definition && request.filter.after >= execution_.attempts().last_id();
  reader_for(is_empty  ? 0
             : is_page ? request.filter.limit
                       : job.tasks)
      .read(call, [call, asked = std::move(request), start = std::move(summary)](db::Database& database) {
        call.reply_text(job_text(db::JobJournal(database), call.caller(), asked, start));
      });
}

void JobQueries::wait(const wire::Call& call) {
  const double timeout = optional_member<double>(call.params(), "timeout").value_or(20);
  if (timeout < 0 || timeout > 120) refuse_member("timeout", "from 0 to 120 seconds");
  const std::vector<queue::JobId> ids = job_ids_in(call.params());
  execution_.waits().wait(ids, Seconds{timeout}, [this, call, ids](bool over) {
    const auto entry = [this, ids](std::size_t i) {
      std::string text = summaries_.text_of(ids[i]);
      if (text.empty())
        throw wire::RpcError(wire::Fault::not_found, fmt::format("there is no job {}", ids[i]));
      return text;
    };
    reply_with_jobs(call, ids.size(), entry, {{"over", over}});
  });
}

void JobQueries::list_past(const wire::Call& call) {
  const Timestamp since = from_unix_seconds(optional_member<double>(call.params(), "since").value_or(0));
  const int limit = count_named(call.params(), "limit", 5000, 20'000);
  reader_for(limit).read(call, [call, since, limit](db::Database& database) {
    Json runs = Json::array();
    for (const auto& [id, name, run] : db::JobJournal(database).runs_since(since, limit)) {
      runs.push_back(run_json(run));
      runs.back().update({{"id", id}, {"job", name}});
    }
    call.reply({{"runs", std::move(runs)}});
  });
}

}  // namespace blomers::service
