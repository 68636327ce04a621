#include "scheduler/queue/queries/job_lookup.hpp"

#include <fmt/core.h>

#include "core/json.hpp"
#include "core/text.hpp"

namespace blomers::service {
namespace {

std::string ids_and_owners(const std::vector<db::JobRow>& jobs) {
  constexpr std::size_t most_listed = 20;
  std::string text;
  for (std::size_t i = 0; i < jobs.size() && i < most_listed; ++i)
    text += fmt::format("{}{} ({})", i == 0 ? "" : ", ", jobs[i].id, printable(jobs[i].user));
  return jobs.size() > most_listed ? fmt::format("{} and {} more", text, jobs.size() - most_listed) : text;
}

std::optional<db::JobRow> resolve_name(const db::JobJournal& journal, const std::string& user,
                                       const std::string& name) {
  if (std::optional<db::JobRow> own = journal.latest_named(user, name)) return own;
  const std::optional<std::int64_t> id = parse_number<std::int64_t>(name);
  std::optional<db::JobRow> with_id = id ? journal.find(*id) : std::nullopt;
  if (with_id && with_id->user == user) return with_id;
  const std::vector<db::JobRow> others = journal.named(name);
  if (others.empty()) return with_id;
  if (others.size() == 1) return others.front();
  throw InputError(fmt::format("several jobs are named {}, and none is yours; give one of these IDs: {}",
                               in_quotes(name), ids_and_owners(others)));
}

}  // namespace

db::JobRow job_named_in(const wire::Call& call, const db::JobJournal& journal) {
  const Json& wanted = member(call.params(), "job");
  const std::optional<db::JobRow> row =
      wanted.is_number()
          ? journal.find(required_member<std::int64_t>(call.params(), "job"))
          : resolve_name(journal, call.caller().user, required_member<std::string>(call.params(), "job"));
  if (row) return *row;
  const std::string shown = wanted.is_string() ? in_quotes(wanted.get<std::string>()) : dump_json(wanted);
  throw wire::RpcError(wire::Fault::not_found,
                       fmt::format("there is no job {}; \"blomers jobs\" lists them", shown));
}

}  // namespace blomers::service
