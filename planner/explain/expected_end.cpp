#include "planner/explain/expected_end.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "core/json.hpp"

namespace blomers::explain {
namespace {

constexpr std::array<std::string_view, 5> basis_names{"none", "time-limit", "estimate", "other-tasks",
                                                      "runs"};

/// The roundest unit that is small beside `span`.
Seconds step_for(Seconds span) {
  constexpr std::array steps{86'400, 21'600, 3600, 1800, 600, 300, 60, 30, 10, 5};
  const auto* const found = std::ranges::find_if(steps, [&](int step) { return Seconds{step} * 6 <= span; });
  return Seconds{found == steps.end() ? 1 : *found};
}

}  // namespace

std::optional<ExpectedEnd> expected_end_of(const model::PlannedJob& job, Timestamp origin) {
  if (!job.end) return std::nullopt;
  const auto [optimistic, expected, basis] =
      job.prediction.value_or(model::EndPrediction{*job.end, *job.end, model::Basis::estimate});
  return ExpectedEnd{origin + Seconds{optimistic}, origin + Seconds{expected},
                     origin + Seconds{job.cautious_end.value_or(expected)}, basis};
}

ExpectedEnd later_of(const ExpectedEnd& a, const ExpectedEnd& b) {
  const bool both = a.is_estimated() && b.is_estimated();
  return {std::max(a.optimistic, b.optimistic), std::max(a.expected, b.expected),
          std::max(a.cautious, b.cautious),
          both ? (a.expected > b.expected ? a : b).basis : std::min(a.basis, b.basis)};
}

void put_expected_end(const ExpectedEnd& end, reports::JsonWriter& job) {
  job.key("optimistic_end").number(unix_seconds(end.optimistic));
  job.key("expected_end").number(unix_seconds(end.expected));
  job.key("cautious_end").number(unix_seconds(end.cautious));
  job.key("basis").text(basis_name(end.basis));
}

std::optional<ExpectedEnd> expected_end_in(const Json& job) {
  const std::optional<double> expected = optional_member<double>(job, "expected_end");
  if (!expected) return std::nullopt;
  const auto time_of = [&](std::string_view key) {
    return from_unix_seconds(optional_member<double>(job, key).value_or(*expected));
  };
  ExpectedEnd end{time_of("optimistic_end"), from_unix_seconds(*expected), time_of("cautious_end")};
  const auto* const basis =
      std::ranges::find(basis_names, optional_member<std::string>(job, "basis").value_or(""));
  if (basis != basis_names.end()) end.basis = static_cast<model::Basis>(basis - basis_names.begin());
  return end;
}

std::string_view basis_name(model::Basis basis) {
  return basis_names.at(static_cast<std::size_t>(basis));
}

std::string_view describe(model::Basis basis) {
  constexpr std::array<std::string_view, 5> texts{
      "nothing yet: some of its tasks, or of those that it waits for, have no estimate and have never ended",
      "its tasks' time limits, since they have no estimate and have never ended",
      "the estimates that it was given", "how its user's other tasks have turned out",
      "the run times of similar tasks"};
  return texts.at(static_cast<std::size_t>(basis));
}

std::string range_text(const ExpectedEnd& end, Timestamp now) {
  const Seconds low = std::max(Seconds{0}, end.optimistic - now);
  const Seconds high = std::max(Seconds{1}, end.cautious - now);
  const Seconds width = end.cautious - end.optimistic;
  const Seconds high_step = step_for(width);
  const Seconds low_step = step_for(std::min(width, low));
  const std::string most = format_duration(std::ceil(high / high_step) * high_step);
  const std::string least = format_duration(std::round(low / low_step) * low_step);
  if (width < Seconds{0.5} || least == most) return format_duration(Seconds{std::ceil(high.count())});
  return low < Seconds{0.5} ? "up to " + most : fmt::format("{} to {}", least, most);
}

std::string clock_text(const ExpectedEnd& end) {
  if (end.cautious - end.optimistic < Seconds{120}) return format_local_time(end.expected);
  const std::string text = format_local_time(end.expected + Seconds{30});
  return text.substr(0, text.rfind(':'));
}

std::string describe(const ExpectedEnd& end, Timestamp now) {
  if (end.basis == model::Basis::default_guess) return "has no estimate yet";
  if (end.basis == model::Basis::time_limit)
    return fmt::format("has no estimate yet, but its time limits end it within {}",
                       range_text({end.cautious, end.cautious, end.cautious}, now));
  return fmt::format("should end in {}, at {}{}", range_text(end, now),
                     end.cautious - end.optimistic < Seconds{0.5} ? "" : "about ", clock_text(end));
}

}  // namespace blomers::explain
