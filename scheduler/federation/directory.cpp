#include "scheduler/federation/directory.hpp"

#include <algorithm>

#include "core/json.hpp"
#include "core/text.hpp"
#include "planner/formats/jobs.hpp"
#include "scheduler/federation/delegation/shape.hpp"
#include "scheduler/federation/glue.hpp"
#include "scheduler/federation/ws_agreement.hpp"

namespace blomers::federation {
namespace {

constexpr std::size_t max_query_bytes = 8 << 10;
constexpr int max_finds = 16;
constexpr int max_work_listed = 200;

/// Copies only the known members of each profile, so that no site can pose as another or break a client.
Json site_entries(const std::vector<Site::SurveyReply>& replies) {
  Json sites = Json::array();
  for (const auto& [site, hops, text] : replies) {
    try {
      const Json profile = parse_json(text);
      Json entry{{"id", site.id},
                 {"name", site.name},
                 {"address", site.address},
                 {"hops", hops},
                 {"neighbours", string_list_member(profile, "neighbours")},
                 {"serves_us", required_member<bool>(profile, "serves_us")}};
      for (const char* key : {"nodes", "cores", "free_cores", "memory_bytes", "jobs", "guests", "delegated",
                              "fitting", "fitting_now"}) {
        if (const auto count = optional_member<std::int64_t>(profile, key)) entry[key] = *count;
      }
      sites.push_back(std::move(entry));
    } catch (const InputError&) {
      continue;  // it is left out, like one that has not answered
    }
  }
  return sites;
}

/// A survey may reach a site by a detour, so hops are recomputed by breadth-first search on reported links.
void shorten_hops(Json& sites) {
  std::map<std::string, Json*> by_id;
  std::vector<Json*> reached;
  for (Json& site : sites) {
    if (site.at("hops") == 0) {
      reached.push_back(&site);
    } else {
      by_id[site.value("id", "")] = &site;
    }
  }
  for (std::size_t next = 0; next < reached.size(); ++next) {
    const Json& near = *reached[next];
    for (const Json& id : near.at("neighbours")) {
      const auto far = by_id.extract(id.get<std::string>());
      if (!far) continue;
      (*far.mapped())["hops"] = near.value("hops", 0) + 1;
      reached.push_back(far.mapped());
    }
  }
}

Json promise_json(db::PromiseCount count) {
  return {{"kept", count.kept}, {"broken", count.broken}};
}

}  // namespace

Directory::Directory(wire::Methods& methods, const Clock& clock, db::Database& database,
                     const SchedulerFacade& scheduler, LiveSite& site, const AgreementStore& agreements)
    : clock_(clock), promises_(database), scheduler_(scheduler), site_(site), agreements_(agreements) {
  methods.add("sites.list", wire::Role::reader, "", std::bind_front(&Directory::list, this));
  methods.add("sites.find", wire::Role::reader, "nodes cores memory disk estimate needs",
              std::bind_front(&Directory::find, this));
  methods.add("jobs.agreement", wire::Role::reader, "job",
              std::bind_front(&Directory::describe_agreement, this));
  const auto glue = [this] { return glue_document(site_->self(), scheduler_.pool_status(), clock_.utc()); };
  methods.add("sites.glue", wire::Role::reader, "", [glue](const wire::Call& call) {
    call.reply({{"xml", glue()}});
  });
  methods.add_page("/glue2.xml", wire::Role::reader, [glue] {
    return http::Response{200, "application/xml", glue()};
  });
}

std::optional<std::string> Directory::profile(const Query& survey) const {
  if (survey.work.shape.size() > max_query_bytes) return std::nullopt;
  const PoolStatus status = scheduler_.pool_status();
  std::int64_t cores = 0;
  std::int64_t memory = 0;
  for (const model::Node& node : status.pool.nodes) {
    cores += node.total.cores;
    memory += node.total.memory.count;
  }
  const bool is_ours = survey.origin.id == site_->self().id;
  Json profile{{"neighbours", site_->overlay().neighbour_ids()},
               {"nodes", status.pool.nodes.size()},
               {"cores", cores},
               {"free_cores", status.free_cores},
               {"memory_bytes", memory},
               {"jobs", status.jobs},
               {"guests", site_->hosted_jobs().present().size()},
               {"delegated", site_->delegations().count()},
               {"serves_us", is_ours || site_->hosted_jobs().would_serve(survey.origin, survey.work)}};
  if (survey.work.shape.empty()) return dump_json(profile);
  model::Job job = hosted_job_of(survey.work);
  if (is_ours) job.user = job.user.substr(0, job.user.find('@'));
  const std::optional<NodeMatch> match = scheduler_.match(job);
  if (!match) return std::nullopt;
  profile.update({{"fitting", match->fitting}, {"fitting_now", match->fitting_now}});
  return dump_json(profile);
}

void Directory::list(const wire::Call& call) {
  listings_.push_back(call);
  if (listings_.size() > 1) return;
  if (clock_.monotonic() < cache_expiry_) return answer_listings();
  survey({}, [this](SurveyReplies replies) {
    cached_replies_ = std::move(replies);
    // Cached, so that a polling GUI does not flood a large federation.
    cache_expiry_ = clock_.monotonic() + Seconds{0.1} * (cached_replies_.size() - 1);
    answer_listings();
  });
}

void Directory::answer_listings() {
  const std::vector<wire::Call> calls = std::exchange(listings_, {});
  Json sites = site_entries(cached_replies_);
  shorten_hops(sites);
  std::ranges::sort(sites.get_ref<Json::array_t&>(), {}, [](const Json& site) {
    return std::pair{site.value("hops", 0), site.value("name", "")};
  });
  const Timestamp now = clock_.utc();
  const Json result{{"self", site_->self().id},
                    {"sites", std::move(sites)},
                    {"work", recent_work()},
                    {"promises",
                     {{"guaranteed", promise_json(promises_.count_promises(db::Promise::guaranteed, now))},
                      {"guests", promise_json(promises_.count_promises(db::Promise::hosted, now))}}}};
  for (const wire::Call& call : calls) call.reply(result);
}

void Directory::find(const wire::Call& call) {
  Json task{{"name", "wanted"}, {"estimate", "1s"}};
  if (call.params().is_object()) task.update(call.params());
  const Json file{{"jobs", Json::array({Json{{"name", "wanted"}, {"tasks", Json::array({task})}}})}};
  model::Job job = formats::read_jobs(dump_json(file), "request", clock_.utc()).at(0);
  job.user = call.caller().user;
  const std::optional<Work> work = work_of(job, site_->self().name);
  if (!work || work->shape.size() > max_query_bytes)
    throw InputError("that is too many needs for one search");
  if (finds_ >= max_finds)
    throw wire::RpcError(wire::Fault::unavailable, "too many searches are under way; try again");
  ++finds_;
  survey(*work, [this, call](const SurveyReplies& replies) {
    --finds_;
    Json sites = site_entries(replies);
    std::ranges::sort(sites.get_ref<Json::array_t&>(), std::greater{}, [](const Json& site) {
      return std::tuple{site.value("serves_us", false), site.value("fitting_now", 0.0),
                        site.value("fitting", 0.0), -site.value("hops", 0), site.value("id", "")};
    });
    call.reply({{"self", site_->self().id}, {"sites", std::move(sites)}});
  });
}

void Directory::describe_agreement(const wire::Call& call) {
  const std::optional<db::JobRow> job =
      scheduler_.journal().find(required_member<JobId>(call.params(), "job"));
  if (!job) throw wire::RpcError(wire::Fault::not_found, "there is no job of that ID");
  const std::optional<Agreement> agreement = agreements_.latest_of(job->id);
  if (agreement && agreement->stage != Stage::proposed && agreement->stage != Stage::returned)
    return call.reply({{"xml", delegation_document(site_->self(), *job, *agreement)}});
  const std::optional<Timestamp> deadline = promises_.due(job->id, db::Promise::guaranteed);
  if (!deadline)
    throw InputError("the job " + in_quotes(job->name) +
                     " has no agreement, since it is neither delegated nor guaranteed");
  call.reply({{"xml", guarantee_document(site_->self(), *job, *deadline)}});
}

void Directory::survey(const Work& work, std::function<void(SurveyReplies)> done) {
  const auto add_self = [this, work, done = std::move(done)](SurveyReplies replies) {
    if (auto own = profile({.origin = site_->self(), .work = work}))
      replies.push_back({site_->self(), 0, *std::move(own)});
    done(std::move(replies));
  };
  if (site_->overlay().neighbours().empty()) return add_self({});
  site_.act().survey(work, site_->strategy().wait, add_self);
}

Json Directory::recent_work() const {
  Json work = Json::array();
  for (const Agreement& agreement : agreements_.latest(max_work_listed)) {
    const db::JobRow job = scheduler_.journal().find(agreement.job).value_or(db::JobRow{});
    const bool is_ours = agreement.side == Agreement::Side::home;
    const Contact& from = is_ours ? site_->self() : agreement.partner;
    const Contact& to = is_ours ? agreement.partner : site_->self();
    work.push_back({{"job", job.name},
                    {"user", job.user},
                    {"from", from.id},
                    {"from_name", from.name},
                    {"to", to.id},
                    {"to_name", to.name},
                    {"state", name_of(agreement.stage)},
                    {"since", unix_seconds(agreement.since)}});
    if (agreement.promised_end > agreement.since)
      work.back()["promised_end"] = unix_seconds(agreement.promised_end);
  }
  return work;
}

}  // namespace blomers::federation
