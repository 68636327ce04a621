#include "gui/requests/usage_requests.hpp"

#include "gui/remote/parse.hpp"
#include "gui/remote/session_call.hpp"

namespace blomers::gui {
namespace {

std::vector<Usage> read_usages(const Json& result) {
  std::vector<Usage> usages;
  for (const Json& row : list_in(result, "rows")) {
    const auto divided = [&](std::string_view key, double divisor) {
      const std::optional<double> amount = number_in(row, key);
      return amount ? std::optional(*amount / divisor) : amount;
    };
    usages.push_back({text_in(row, row.contains("user") ? "user" : "node"), text_in(row, "period"),
                      number_in(row, "attempts"), number_in(row, "failed"), divided("core_seconds", 3600),
                      divided("cpu_seconds", 3600), number_in(row, "cpu_share"),
                      number_in(row, "asked_memory_bytes"), number_in(row, "peak_memory_bytes"),
                      divided("gpu_seconds", 3600), divided("energy_joules", 3.6e6)});
  }
  return usages;
}

}  // namespace

void fetch_usage(Session& session, const QString& by, Span span, const Callback<UsageReport>& reply) {
  const Json in_all{{"since", span.from}, {"until", span.to}, {"by", Json::array({by.toStdString()})}};
  Json by_period = in_all;
  by_period["by"].push_back(period_for(span).toStdString());
  const Callback<std::vector<Usage>> add_periods = [&session, by_period,
                                                    reply](const Result<std::vector<Usage>>& all) {
    if (!all.value) return reply({.error = all.error});
    const auto read = [totals = *all.value](const Json& result) {
      return UsageReport{totals, read_usages(result), text_in(result, "user")};
    };
    session.call({}, "usage.get", by_period, read, reply);
  };
  session.call({}, "usage.get", in_all, read_usages, add_periods);
}

}  // namespace blomers::gui
