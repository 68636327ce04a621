#include "scheduler/standby/election.hpp"

#include <cmath>

#include "core/error.hpp"
#include "core/json.hpp"
#include "scheduler/standby/pairing/base64.hpp"

namespace blomers::standby {
namespace {

// The gateway writes 64-bit numbers as text, and leaves out what is zero or false.
std::string number_text(const Json& object, std::string_view key) {
  return optional_member<std::string>(object, key).value_or("0");
}

Json put_request(const std::string& key, const std::string& value, const std::string& lease) {
  return {{"request_put", {{"key", key}, {"value", to_base64(value)}, {"lease", lease}}}};
}

}  // namespace

Election::Election(wire::EventLoop& loop, const EtcdSettings& settings, const std::string& pair)
    : loop_(loop),
      lease_time_(settings.lease),
      record_key_(to_base64("/blomers/" + pair + "/record")),
      lease_key_(to_base64("/blomers/" + pair + "/lease")),
      etcd_(settings) {}

void Election::lead(Record claim, bool fence, Done done) {
  const auto change = [this, ours = std::move(claim), fence](const Stored& seen) -> std::optional<Record> {
    const Record& theirs = seen.record;
    if (theirs.term > ours.term || (theirs.term == ours.term && theirs.primary > ours.primary))
      return std::nullopt;
    renew_lease();
    if (!fence && theirs == ours && seen.lease == lease_) return std::nullopt;
    return ours;
  };
  request(change, std::move(done));
}

void Election::update(Change change, Done done) {
  request(
      [decide = std::move(change)](const Stored& seen) { return decide(seen.record, !seen.lease.empty()); },
      std::move(done));
}

void Election::request(std::function<std::optional<Record>(const Stored&)> change, Done done) {
  const auto attempt = [this, decide = std::move(change)] {
    constexpr int most_tries = 3;
    for (int tries = 0; tries < most_tries; ++tries) {
      const Stored seen = read();
      const std::optional<Record> wanted = decide(seen);
      if (!wanted || compare_and_swap(seen, *wanted)) return wanted.value_or(seen.record);
    }
    throw Error("the record in etcd keeps changing");
  };
  const auto work = [this, attempt, report = std::move(done),
                     count = std::weak_ptr(under_way_)](const std::stop_token&) {
    Outcome outcome;
    try {
      outcome.record = attempt();
    } catch (const std::exception& failure) {
      outcome.error = failure.what();
    }
    loop_.post([report, count, outcome] {
      if (count.expired()) return;
      --*count.lock();
      report(outcome);
    });
  };
  if (worker_.submit(work)) ++*under_way_;
}

Election::Stored Election::read() {
  const auto range = [](const std::string& key) { return Json{{"request_range", {{"key", key}}}}; };
  const Json answer =
      etcd_.call("kv/txn", {{"success", Json::array({range(record_key_), range(lease_key_)})}});
  const auto found = [&](std::size_t index) {
    const Json& pairs = member(answer.at("responses").at(index).at("response_range"), "kvs");
    return pairs.empty() ? Json() : pairs.at(0);
  };
  const Json entry = found(0);
  Stored stored{.revision = number_text(entry, "mod_revision"),
                .lease = optional_member<std::string>(found(1), "lease").value_or("")};
  if (entry.is_null()) return stored;
  const Json value = parse_json(from_base64(required_member<std::string>(entry, "value")));
  stored.record = {required_member<std::int64_t>(value, "term"),
                   required_member<std::string>(value, "primary"),
                   required_member<std::string>(value, "standby")};
  return stored;
}

bool Election::compare_and_swap(const Stored& seen, const Record& record) {
  const Json value{{"term", record.term}, {"primary", record.primary}, {"standby", record.standby}};
  Json writes = Json::array({put_request(record_key_, dump_json(value), "0")});
  if (!lease_.empty()) writes.push_back(put_request(lease_key_, record.primary, lease_));
  const Json unchanged{
      {"key", record_key_}, {"target", "MOD"}, {"result", "EQUAL"}, {"mod_revision", seen.revision}};
  const Json answer = etcd_.call("kv/txn", {{"compare", Json::array({unchanged})}, {"success", writes}});
  return member(answer, "succeeded") == true;
}

void Election::renew_lease() {
  if (!lease_.empty() &&
      number_text(member(etcd_.call("lease/keepalive", {{"ID", lease_}}), "result"), "TTL") != "0")
    return;
  const auto seconds = static_cast<int>(std::ceil(lease_time_.count()));
  lease_ = required_member<std::string>(etcd_.call("lease/grant", {{"TTL", seconds}}), "ID");
}

}  // namespace blomers::standby
