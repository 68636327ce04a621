#include "protocol/orders/status.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "core/text.hpp"
#include "protocol/orders/words.hpp"

namespace blomers::orders {
namespace {

constexpr std::array<std::string_view, 9> outcome_names{
    "running", "exited", "time_limit", "memory_limit", "stopped", "error", "unreachable", "lost", "unknown"};

constexpr std::string_view frozen_word = "paused";

std::string seconds_word(const std::optional<Seconds>& span) {
  return span ? fmt::format("{:.6f}", span->count()) : "-";
}

}  // namespace

std::string_view name_of(Outcome outcome) {
  return outcome_names[static_cast<std::size_t>(outcome)];
}

std::optional<Outcome> parse_outcome(std::string_view name) {
  const auto* const found = std::ranges::find(outcome_names, name);
  if (found == outcome_names.end()) return std::nullopt;
  return static_cast<Outcome>(found - outcome_names.begin());
}

std::string describe(const Status& status) {
  constexpr std::array<std::string_view, outcome_names.size()> phrases{"is running",
                                                                       "exited",
                                                                       "ran out of time",
                                                                       "ran out of memory",
                                                                       "was stopped",
                                                                       "could not be run",
                                                                       "could not reach its node",
                                                                       "was lost",
                                                                       "has an unknown outcome"};
  std::string text(status.frozen ? "is frozen for its node's owner"
                                 : phrases[static_cast<std::size_t>(status.outcome)]);
  if (status.outcome == Outcome::exited && status.exit) text += fmt::format(" with status {}", *status.exit);
  return status.message.empty() ? text : text + ": " + printable(status.message);
}

std::string status_line(const Status& status) {
  const std::string paused = status.paused > Seconds{0} ? '+' + seconds_word(status.paused) : "";
  return fmt::format("{} {} {}{} {} {} {} {}", status.frozen ? frozen_word : name_of(status.outcome),
                     status.started ? seconds_word(status.started->time_since_epoch()) : "-",
                     seconds_word(status.real), paused, seconds_word(status.cpu),
                     status.memory ? std::to_string(status.memory->count) : "-",
                     status.exit ? std::to_string(*status.exit) : "-", printable(status.message));
}

std::optional<Status> parse_status_line(std::string_view line) {
  const std::string_view first = take_word(line);
  const std::optional<Outcome> outcome = first == frozen_word ? Outcome::running : parse_outcome(first);
  std::array<std::string_view, 6> words{take_word(line), take_word(line), take_word(line),
                                        take_word(line), take_word(line), "0"};
  if (const std::size_t plus = words[1].find('+'); plus != std::string_view::npos) {
    words.back() = words[1].substr(plus + 1);
    words[1] = words[1].substr(0, plus);
  }
  std::array<std::optional<double>, words.size()> numbers;
  for (std::size_t at = 0; at < words.size(); ++at) {
    const std::optional<double> number = numbers[at] = parse_number<double>(words[at]);
    if (number ? *number < 0 || *number > 1e18 : words[at] != "-") return std::nullopt;
  }
  const auto& [started, real, cpu, memory, exit, paused] = numbers;
  if (!outcome || exit > 255) return std::nullopt;
  Status status{.outcome = *outcome,
                .message = std::string(trim(line)),
                .paused = Seconds{paused.value_or(0)},
                .frozen = first == frozen_word};
  if (started) status.started = from_unix_seconds(*started);
  if (real) status.real = Seconds{*real};
  if (cpu) status.cpu = Seconds{*cpu};
  if (memory) status.memory = Bytes{static_cast<std::int64_t>(*memory)};
  if (exit) status.exit = static_cast<int>(*exit);
  return status;
}

}  // namespace blomers::orders
