#include "scheduler/execution/dispatchers.hpp"

#include <algorithm>

#include "core/json.hpp"
#include "core/text.hpp"
#include "protocol/orders/json.hpp"
#include "scheduler/queue/submission.hpp"
#include "wire/connection.hpp"

namespace blomers::service {
namespace {

std::string short_text(const Json& params, std::string_view key) {
  auto text = required_member<std::string>(params, key);
  if (text.empty() || text.size() > 4096) refuse_member(key, "from 1 to 4096 bytes");
  return text;
}

std::string first_label(std::string_view host) {
  return to_lower(host.substr(0, host.find('.')));
}

}  // namespace

Dispatchers::Dispatchers(wire::Methods& methods, wire::EventLoop& loop, const Clock& clock,
                         PersistentQueue& jobs, Planning& planning, nodes::LivePool& pool, Attempts& attempts)
    : clock_(clock),
      jobs_(jobs),
      planning_(planning),
      pool_(pool),
      attempts_(attempts),
      proceed_(loop, [this] { proceed(); }) {
  methods.add("dispatch.attach", wire::Role::submitter, "name claimant host spool key jobs",
              std::bind_front(&Dispatchers::attach, this));
  methods.add("dispatch.report", wire::Role::submitter, "reports",
              std::bind_front(&Dispatchers::report, this));
  jobs.observe([this] { proceed_.start(Seconds{0}); });
  planning.observe([this] { assign(); });
}

bool Dispatchers::is_stopping(queue::JobId job) const {
  return std::ranges::any_of(attempts_.all(), [&](const auto& entry) {
    return entry.second.job == job && holder_for(entry.second) != nullptr;
  });
}

void Dispatchers::attach(const wire::Call& call) {
  const Json& params = call.params();
  const std::shared_ptr<wire::Connection> connection = call.connection();
  if (!connection) return;
  Post post{.connection = connection,
            .user = call.caller().user,
            .claim = {.claimant = short_text(params, "claimant"),
                      .host = short_text(params, "host"),
                      .spool = short_text(params, "spool")},
            .beside_us = connection->credentials().local,
            .for_all = !params.contains("key") && !params.contains("jobs"),
            .key = optional_member<std::string>(params, "key").value_or("")};
  if (params.contains("jobs"))
    std::ranges::copy(job_ids_in(params), std::inserter(post.jobs, post.jobs.end()));
  const std::string name = post.user + '/' + short_text(params, "name");
  detach(name);  // its old connection may be dead without our knowing
  posts_[name] = std::move(post);
  connection->on_close([this, name, closed = connection.get()](const std::string& /*reason*/) {
    const auto found = posts_.find(name);
    if (found == posts_.end()) return;
    if (const auto current = found->second.connection.lock(); !current || current.get() == closed)
      detach(name);
  });
  call.reply({{"user", call.caller().user}});
  assign();
}

void Dispatchers::detach(const std::string& name) {
  if (posts_.erase(name) == 0) return;
  for (auto& [id, attempt] : attempts_.all()) {
    if (attempt.holder == name) attempt.holder.clear();
  }
  assign();
}

void Dispatchers::report(const wire::Call& call) {
  std::vector<std::pair<std::string, orders::Status>> news;
  for (const Json& entry : member(call.params(), "reports"))
    news.emplace_back(required_member<std::string>(entry, "attempt"), orders::status_from_json(entry));
  for (auto& [stem, status] : news) {
    Attempt* attempt = attempts_.find(stem);
    if (attempt != nullptr && attempt->user == call.caller().user)
      attempts_.hear(*attempt, std::move(status));
  }
  proceed();  // so that an end and the next start share one sync
  jobs_.when_saved([call] { call.reply(Json::object()); });
}

void Dispatchers::assign() {
  std::map<std::string_view, const Post*> general;
  attendants_.clear();
  for (auto& [name, post] : posts_) {
    if (post.for_all) general[post.user] = &post;
    if (!post.key.empty() && post.jobs.empty()) {
      for (const db::JobRow& row : jobs_.journal().submitted_with(post.user, post.key))
        post.jobs.insert(row.id);
    }
    for (const queue::JobId id : post.jobs) {
      const queue::QueuedJob* job = jobs_.queue().find(id);
      if (job != nullptr && job->job().user == post.user) attendants_[id] = &post;
    }
  }
  for (const auto& [id, job] : jobs_.queue().jobs()) {
    if (const auto post = general.find(job.job().user); post != general.end())
      attendants_.emplace(id, post->second);
  }
  starter_ = attendants_.empty() ? queue::TaskStarter()
                                 : queue::TaskStarter(planning_.schedule(), jobs_.queue(),
                                                      std::bind_front(&Dispatchers::attend, this));
  proceed_.start(Seconds{0});
}

void Dispatchers::proceed() {
  const Timestamp now = clock_.utc();
  for (const queue::Transition& start : starter_.admit(jobs_.queue(), now)) {
    const Post& post = *attendants_.at(start.job);
    db::AttemptRow claim = post.claim;
    claim.local = is_local(post, start.run.nodes.front());
    Attempt& attempt = attempts_.open(start, std::move(claim));
    attempt.pace = attempt.promised_pace = starter_.speed_of(start.run.nodes.front());
  }
  if (const auto due = starter_.next_due()) proceed_.start(std::min(*due - now, Seconds{10}));
  const std::int64_t last = attempts_.all().empty() ? 0 : attempts_.all().rbegin()->first;
  jobs_.when_saved([this, last] { send_orders(last); });
}

/// The job's attendant if it can, or else any dispatcher that can and may.
const std::string* Dispatchers::holder_for(const Attempt& attempt) const {
  const std::string* holder = nullptr;
  for (const auto& [name, post] : posts_) {
    if (post.user != attempt.user || post.claim.claimant != attempt.claimant) continue;
    if (post.jobs.contains(attempt.job)) return &name;
    if (post.for_all) holder = &name;
  }
  return holder;
}

bool Dispatchers::is_local(const Post& post, const std::string& node) const {
  if (first_label(node) == first_label(post.claim.host)) return true;
  const nodes::LiveNode* live = pool_.registry().find(node);
  if (!post.beside_us || live == nullptr) return false;
  return std::ranges::any_of(live->endpoints, [](const auto& entry) {
    const std::string& address = entry.second;
    return address.starts_with("127.") || address.starts_with("localhost:") || address.starts_with("[::1]") ||
           address.ends_with(".sock");
  });
}

void Dispatchers::send_orders(std::int64_t last_saved) {
  std::map<std::string, Json> messages;
  for (auto& [id, attempt] : attempts_.all()) {
    if (id > last_saved) break;
    if (jobs_.queue().find(attempt.job) == nullptr) attempt.stop_reason = "its job was cancelled";
    const bool told = !attempt.holder.empty() && attempt.stop_given == !attempt.stop_reason.empty();
    if (told) continue;
    const std::string* holder = attempt.holder.empty() ? holder_for(attempt) : &attempt.holder;
    if (holder == nullptr) continue;
    const orders::Order order = attempts_.order_for(attempt);
    messages[*holder]["orders"].push_back(orders::order_to_json(order));
    posts_.at(*holder).folders[attempt.job] = attempt.folder;
    attempt.holder = *holder;
    attempt.ever_given = true;
    attempt.stop_given = order.stop;
  }
  for (auto& [name, post] : posts_) {
    for (auto next = post.folders.begin(); next != post.folders.end();) {
      const auto job = next++;
      if (jobs_.queue().find(job->first) == nullptr && attempts_.count_of(job->first) == 0)
        messages[name]["ended"].push_back(post.folders.extract(job).mapped());
    }
  }
  for (const auto& [name, message] : messages) {
    const auto connection = posts_.contains(name) ? posts_.at(name).connection.lock() : nullptr;
    if (!connection) continue;
    // Access that was revoked since it attached must bring no more commands.
    connection->caller().role >= wire::Role::submitter ? connection->notify("dispatch.orders", message)
                                                       : connection->close("its access has ended");
  }
}

}  // namespace blomers::service
