#include "scheduler/usage/usage_report.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "core/json.hpp"
#include "core/text.hpp"
#include "scheduler/usage/periods.hpp"

namespace blomers::service {
namespace {

constexpr Seconds default_span = std::chrono::days{30};
constexpr std::size_t most_usage_rows = 50'000;
constexpr std::array<std::string_view, 7> grouping_names{"hour", "day",  "week", "month",
                                                         "year", "user", "node"};

struct UsageRequest {
  db::UsageQuery query;
  std::optional<UsagePeriod> period;
};

void add_grouping(UsageRequest& request, const std::string& name) {
  const auto* const found = std::ranges::find(grouping_names, name);
  if (found == grouping_names.end()) {
    throw InputError(fmt::format(
        "usage cannot be told apart by {}: choose from user, node, hour, day, week, month and year{}",
        in_quotes(name), did_you_mean(name, grouping_names)));
  }
  if (name == "user" || name == "node") {
    (name == "user" ? request.query.by_user : request.query.by_node) = true;
    return;
  }
  if (std::exchange(request.query.by_hour, true))
    throw InputError("give only one of hour, day, week, month and year");
  request.period = static_cast<UsagePeriod>(found - grouping_names.begin());
}

Timestamp time_in(const Json& params, const char* key, Timestamp otherwise) {
  constexpr double latest = 1e11;
  const double time = optional_member<double>(params, key).value_or(unix_seconds(otherwise));
  return from_unix_seconds(std::clamp(time, 0.0, latest));
}

UsageRequest usage_request_of(const wire::Caller& caller, const Json& params, Timestamp now) {
  const Timestamp until = time_in(params, "until", now);
  const Timestamp since = time_in(params, "since", until - default_span);
  if (since > until) throw InputError("the period ends before it begins");
  UsageRequest request{{start_of_hour(since), until, optional_member<std::string>(params, "user"),
                        optional_member<std::string>(params, "node")}};
  if (member(params, "by").is_null()) request.query.by_user = true;
  for (const std::string& name : string_list_member(params, "by")) add_grouping(request, name);
  if (caller.role == wire::Role::admin) return request;
  if (caller.user.empty())
    throw wire::RpcError(
        wire::Fault::forbidden,
        "usage is shown only to its own user and to administrators; use the scheduler's socket or a token");
  if (request.query.user.value_or(caller.user) != caller.user)
    throw wire::RpcError(wire::Fault::forbidden,
                         fmt::format("only an administrator may see the usage of others, and you are {}",
                                     in_quotes(caller.user)));
  request.query.user = caller.user;
  return request;
}

/// What was never measured is left out.
Json usage_json(const db::Usage& usage) {
  const auto rounded = [](double value) { return std::round(value * 1000) / 1000; };
  Json json{{"attempts", std::llround(usage.attempts)},
            {"failed", std::llround(usage.failed)},
            {"run_seconds", rounded(usage.seconds)},
            {"core_seconds", rounded(usage.core_seconds)},
            {"gpu_seconds", rounded(usage.gpu_seconds)}};
  if (usage.cpu_measured > 0)
    json.update({{"cpu_seconds", rounded(usage.cpu_seconds)},
                 {"cpu_share", rounded(usage.cpu_seconds / usage.cpu_measured)}});
  if (usage.asked_memory_known > 0)
    json["asked_memory_bytes"] = std::llround(usage.asked_memory / usage.asked_memory_known);
  if (usage.memory_measured > 0)
    json["peak_memory_bytes"] = std::llround(usage.peak_memory / usage.memory_measured);
  if (usage.energy_measured > 0) {
    json.update({{"energy_joules", rounded(usage.joules)},
                 {"energy_coverage",
                  rounded(usage.energy_measured / std::max(usage.seconds, usage.energy_measured))}});
  }
  return json;
}

}  // namespace

Json usage_report(const Accounting& accounting, const wire::Caller& caller, const Json& params,
                  Timestamp now) {
  const auto [query, period] = usage_request_of(caller, params, now);
  std::map<std::array<std::string, 3>, db::Usage> sums;
  db::Usage total;
  for (const db::UsageRow& row : accounting.usage(query)) {
    sums[{period ? period_name(row.hour, *period) : "", query.by_user ? row.user : "",
          query.by_node ? row.node : ""}]
        .add(row.usage);
    total.add(row.usage);
  }
  if (sums.size() > most_usage_rows) {
    throw wire::RpcError(
        wire::Fault::too_large,
        fmt::format("that is more than {} rows; ask for a shorter time, or for longer periods",
                    most_usage_rows));
  }
  Json report{{"since", unix_seconds(query.from)},
              {"until", unix_seconds(query.until)},
              {"rows", Json::array()},
              {"total", usage_json(total)}};
  if (query.user) report["user"] = *query.user;
  for (const auto& [key, usage] : sums) {
    Json& row = report["rows"].emplace_back(usage_json(usage));
    if (period) row["period"] = key[0];
    if (query.by_user) row["user"] = key[1];
    if (query.by_node) row["node"] = key[2];
  }
  return report;
}

}  // namespace blomers::service
