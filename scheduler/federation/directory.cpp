#include "scheduler/federation/directory.hpp"

#include <algorithm>

#include "core/json.hpp"
#include "planner/formats/jobs.hpp"
#include "planner/model/matching.hpp"
#include "scheduler/federation/glue.hpp"
#include "scheduler/federation/shape.hpp"
#include "scheduler/queue/state/free_resources.hpp"

namespace blomers::service {
namespace {

constexpr std::size_t largest_question = 8 << 10;
constexpr int most_finds = 16;
constexpr int most_work_listed = 200;

/// Only the members that a profile may have, so that no site can speak for another or break a reader.
Json site_entries(const std::vector<federation::Site::Sighting>& sightings) {
  Json sites = Json::array();
  for (const auto& [site, hops, text] : sightings) {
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

/// A survey may come to a site by a detour, so the distances are taken from the links that sites report.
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

Directory::Directory(const SchedulerParts& parts, LiveSite& site, const AgreementStore& registry)
    : at_(parts), site_(site), agreements_(registry) {
  at_.methods.add("sites.list", wire::Role::reader, "", std::bind_front(&Directory::list, this));
  at_.methods.add("sites.find", wire::Role::reader, "nodes cores memory disk estimate needs",
                  std::bind_front(&Directory::find, this));
  at_.methods.add("sites.glue", wire::Role::reader, "", [this](const wire::Call& call) {
    call.reply({{"xml", glue_document(site_->self(), nodes::make_pool(*at_.pool.snapshot(), {}),
                                      at_.jobs.queue(), at_.clock.utc())}});
  });
  at_.methods.add_page("/glue2.xml", wire::Role::reader, [this] {
    return http::Response{200, "application/xml",
                          glue_document(site_->self(), nodes::make_pool(*at_.pool.snapshot(), {}),
                                        at_.jobs.queue(), at_.clock.utc())};
  });
}

std::optional<std::string> Directory::profile(const federation::Query& survey) const {
  if (survey.work.shape.size() > largest_question) return std::nullopt;
  std::vector<model::Job> asked;
  if (!survey.work.shape.empty()) asked.push_back(guest_of(survey.work));
  const model::Pool pool = nodes::make_pool(*at_.pool.snapshot(), asked);
  const queue::FreeResources room(at_.jobs.queue(), pool, at_.clock.utc());
  std::int64_t cores = 0;
  std::int64_t free_cores = 0;
  std::int64_t memory = 0;
  for (const model::Node& node : pool.nodes) {
    cores += node.total.cores;
    memory += node.total.memory.count;
    if (node.unavailable.empty())
      free_cores += std::max(room.offered(node).cores - room.cores_held(node.name), 0);
  }
  const bool is_ours = survey.origin.id == site_->self().id;
  Json profile{{"neighbours", site_->overlay().neighbour_ids()},
               {"nodes", pool.nodes.size()},
               {"cores", cores},
               {"free_cores", free_cores},
               {"memory_bytes", memory},
               {"jobs", at_.jobs.queue().jobs().size()},
               {"guests", site_->guests().present().size()},
               {"delegated", site_->delegations().count()},
               {"serves_us", is_ours || site_->guests().would_serve(survey.origin, survey.work)}};
  if (asked.empty()) return dump_json(profile);

  const model::Job& job = asked.front();
  const model::Task& task = job.tasks.at(0);
  const std::string user = is_ours ? job.user.substr(0, job.user.find('@')) : job.user;
  model::Matcher matcher(pool);
  if (!matcher.obstacles(task, user, task.estimate).empty()) return std::nullopt;
  const std::vector<model::Index> fitting = matcher.fitting_nodes(task, user, task.estimate);
  const queue::Demand demand = queue::demand_of({0, job, {}}, model::copy_name(task, 0), task.cores);
  profile["fitting"] = fitting.size();
  profile["fitting_now"] = std::ranges::count_if(
      fitting, [&](model::Index node) { return room.fits(pool.nodes[node], demand, task.estimate); });
  return dump_json(profile);
}

void Directory::list(const wire::Call& call) {
  listings_.push_back(call);
  if (listings_.size() > 1) return;
  if (at_.clock.monotonic() < census_lasts_until_) return answer_listings();
  survey({}, [this](Sightings sightings) {
    census_ = std::move(sightings);
    // Windows that poll must not keep a large community flooded.
    census_lasts_until_ = at_.clock.monotonic() + Seconds{0.1} * (census_.size() - 1);
    answer_listings();
  });
}

void Directory::answer_listings() {
  const std::vector<wire::Call> calls = std::exchange(listings_, {});
  Json sites = site_entries(census_);
  shorten_hops(sites);
  std::ranges::sort(sites.get_ref<Json::array_t&>(), {}, [](const Json& site) {
    return std::pair{site.value("hops", 0), site.value("name", "")};
  });
  const Timestamp now = at_.clock.utc();
  const Json result{{"self", site_->self().id},
                    {"sites", std::move(sites)},
                    {"work", recent_work()},
                    {"promises",
                     {{"guaranteed", promise_json(at_.store().count_promises(db::Promise::guaranteed, now))},
                      {"guests", promise_json(at_.store().count_promises(db::Promise::guest, now))}}}};
  for (const wire::Call& call : calls) call.reply(result);
}

void Directory::find(const wire::Call& call) {
  Json task{{"name", "wanted"}, {"estimate", "1s"}};
  if (call.params().is_object()) task.update(call.params());
  const Json file{{"jobs", Json::array({Json{{"name", "wanted"}, {"tasks", Json::array({task})}}})}};
  model::Job job = formats::read_jobs(dump_json(file), "request", at_.clock.utc()).at(0);
  job.user = call.caller().user;
  const std::optional<federation::Work> work = work_of(job, site_->self().name);
  if (!work || work->shape.size() > largest_question)
    throw InputError("that is too many needs for one search");
  if (finds_ >= most_finds)
    throw wire::RpcError(wire::Fault::unavailable, "too many searches are under way; try again");
  ++finds_;
  survey(*work, [this, call](const Sightings& sightings) {
    --finds_;
    Json sites = site_entries(sightings);
    std::ranges::sort(sites.get_ref<Json::array_t&>(), std::greater{}, [](const Json& site) {
      return std::tuple{site.value("serves_us", false), site.value("fitting_now", 0.0),
                        site.value("fitting", 0.0), -site.value("hops", 0), site.value("id", "")};
    });
    call.reply({{"self", site_->self().id}, {"sites", std::move(sites)}});
  });
}

void Directory::survey(const federation::Work& work, std::function<void(Sightings)> done) {
  const auto add_self = [this, work, done = std::move(done)](Sightings sightings) {
    if (auto own = profile({.origin = site_->self(), .work = work}))
      sightings.push_back({site_->self(), 0, *std::move(own)});
    done(std::move(sightings));
  };
  if (site_->overlay().neighbours().empty()) return add_self({});
  site_.act().survey(work, site_->strategy().wait, add_self);
}

Json Directory::recent_work() const {
  Json work = Json::array();
  for (const federation::Agreement& agreement : agreements_.latest(most_work_listed)) {
    const db::JobRow job = at_.jobs.journal().find(agreement.job).value_or(db::JobRow{});
    const bool is_ours = agreement.side == federation::Agreement::Side::home;
    const federation::Contact& from = is_ours ? site_->self() : agreement.partner;
    const federation::Contact& to = is_ours ? agreement.partner : site_->self();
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

}  // namespace blomers::service
