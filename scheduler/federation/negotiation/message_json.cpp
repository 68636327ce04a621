#include "scheduler/federation/negotiation/message_json.hpp"

#include <array>

#include "core/error.hpp"
#include "core/json.hpp"
#include "scheduler/federation/negotiation/strategy.hpp"

namespace blomers::federation {
namespace {

/// In the order of Message's alternatives.
constexpr std::array<std::string_view, std::variant_size_v<Message>> message_names{
    "beat", "parting", "ant", "query", "offer", "proposal", "recall", "status", "receipt"};

constexpr std::size_t max_report_bytes = 16 << 10;

template <class Number>
Number number_in(const Json& json, std::string_view key, Number most) {
  const auto number = required_member<Number>(json, key);
  if (number < 0 || number > most) refuse_member(key, "in range");
  return number;
}

Timestamp time_in(const Json& json, std::string_view key) {
  constexpr double year_9999 = 2.5e11;
  return from_unix_seconds(number_in(json, key, year_9999));
}

Json work_json(const Work& work, std::optional<Timestamp> latest) {
  Json json{{"kind", work.kind}, {"shape", work.shape}, {"core_seconds", work.core_time.count()}};
  if (latest) json["latest"] = unix_seconds(*latest);
  return json;
}

Work work_in(const Json& json) {
  return {bounded_text(json, "kind"), bounded_text(json, "shape", max_shape_bytes),
          Seconds{number_in(json, "core_seconds", 1e30)}};
}

std::optional<Timestamp> latest_in(const Json& json) {
  return member(json, "latest").is_null() ? std::nullopt : std::optional(time_in(json, "latest"));
}

Json fields_of(const Heartbeat& heartbeat) {
  return {{"neighbours", heartbeat.neighbours}, {"insist", heartbeat.is_new_link}};
}

Json fields_of(const Disconnect& disconnect) {
  return disconnect.replacement ? Json{{"instead", to_json(*disconnect.replacement)}} : Json::object();
}

Json fields_of(const Ant& ant) {
  return {{"origin", to_json(ant.origin)}, {"steps", ant.steps}, {"hungry", ant.needs_neighbours}};
}

Json fields_of(const Query& query) {
  Json json = work_json(query.work, query.latest);
  json.update({{"serial", query.serial},
               {"origin", to_json(query.origin)},
               {"topic", query.topic},
               {"hops", query.hops},
               {"hop_limit", query.hop_limit},
               {"fanout", query.fanout},
               {"onward", query.always_forward},
               {"survey", query.survey}});
  return json;
}

Json fields_of(const Offer& offer) {
  return {{"topic", offer.topic},
          {"hops", offer.hops},
          {"end", unix_seconds(offer.end)},
          {"profile", offer.profile}};
}

Json fields_of(const Proposal& proposal) {
  Json json = work_json(proposal.work, proposal.latest);
  json.update({{"agreement", proposal.agreement}, {"expires", unix_seconds(proposal.expires)}});
  return json;
}

Json fields_of(const Recall& recall) {
  return {{"agreement", recall.agreement}, {"expires", unix_seconds(recall.expires)}};
}

Json fields_of(const Status& status) {
  return {{"agreement", status.agreement},
          {"stage", name_of(status.stage)},
          {"promised_end", unix_seconds(status.promised_end)},
          {"report", status.report}};
}

Json fields_of(const Receipt& receipt) {
  return {{"agreement", receipt.agreement}};
}

Heartbeat heartbeat_in(const Json& json) {
  Heartbeat heartbeat{string_list_member(json, "neighbours"), required_member<bool>(json, "insist")};
  if (heartbeat.neighbours.size() > all_neighbours) refuse_member("neighbours", "fewer");
  return heartbeat;
}

Query query_in(const Json& json) {
  return {.serial = required_member<Serial>(json, "serial"),
          .origin = contact_from_json(member(json, "origin")),
          .topic = required_member<Serial>(json, "topic"),
          .work = work_in(json),
          .latest = latest_in(json),
          .hops = number_in(json, "hops", max_hops),
          .hop_limit = number_in(json, "hop_limit", max_hops),
          .fanout = number_in(json, "fanout", all_neighbours),
          .always_forward = required_member<bool>(json, "onward"),
          .survey = required_member<bool>(json, "survey")};
}

Proposal proposal_in(const Json& json) {
  return {required_member<Serial>(json, "agreement"), work_in(json), latest_in(json),
          time_in(json, "expires")};
}

Status status_in(const Json& json) {
  return {required_member<Serial>(json, "agreement"),
          parse_stage(required_member<std::string>(json, "stage")), time_in(json, "promised_end"),
          bounded_text(json, "report", max_report_bytes)};
}

}  // namespace

Json to_json(const Message& message) {
  Json json = std::visit([](const auto& body) { return fields_of(body); }, message);
  json["type"] = message_names.at(message.index());
  return json;
}

Message message_from_json(const Json& json) {
  const auto type = required_member<std::string>(json, "type");
  if (type == "beat") return heartbeat_in(json);
  if (type == "parting") {
    const Json& replacement = member(json, "instead");
    return replacement.is_null() ? Disconnect{} : Disconnect{contact_from_json(replacement)};
  }
  if (type == "ant") {
    return Ant{contact_from_json(member(json, "origin")), number_in(json, "steps", max_hops),
               required_member<bool>(json, "hungry")};
  }
  if (type == "query") return query_in(json);
  if (type == "offer") {
    return Offer{required_member<Serial>(json, "topic"), number_in(json, "hops", max_hops),
                 time_in(json, "end"), bounded_text(json, "profile", max_report_bytes)};
  }
  if (type == "proposal") return proposal_in(json);
  if (type == "recall") return Recall{required_member<Serial>(json, "agreement"), time_in(json, "expires")};
  if (type == "status") return status_in(json);
  if (type == "receipt") return Receipt{required_member<Serial>(json, "agreement")};
  refuse_member("type", "that of a message between sites");
}

Json to_json(const Agreement& agreement) {
  Json json = fields_of(agreement.proposal);
  json.update(fields_of(
      Status{agreement.proposal.agreement, agreement.stage, agreement.promised_end, agreement.report}));
  json.update({{"version", protocol_version},
               {"host", agreement.side == Agreement::Side::host},
               {"partner", to_json(agreement.partner)},
               {"job", agreement.job},
               {"since", unix_seconds(agreement.since)},
               {"recalled", agreement.recalled},
               {"settled", agreement.settled}});
  return json;
}

Agreement agreement_from_json(const Json& json) {
  if (required_member<int>(json, "version") > protocol_version)
    throw InputError("it is from a newer blomers; upgrade this one");
  Status status = status_in(json);
  return {.side = required_member<bool>(json, "host") ? Agreement::Side::host : Agreement::Side::home,
          .partner = contact_from_json(member(json, "partner")),
          .proposal = proposal_in(json),
          .job = required_member<JobId>(json, "job"),
          .stage = status.stage,
          .since = time_in(json, "since"),
          .promised_end = status.promised_end,
          .report = std::move(status.report),
          .recalled = required_member<bool>(json, "recalled"),
          .settled = required_member<bool>(json, "settled")};
}

}  // namespace blomers::federation
