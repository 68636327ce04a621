#include "simulation/workloads/swf.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "core/error.hpp"
#include "core/text.hpp"

namespace blomers::swf {
namespace {

constexpr std::array<std::string_view, 18> field_names{
    "job number",     "submit time",      "wait time", "run time",
    "processors",     "CPU time",         "memory",    "requested processors",
    "requested time", "requested memory", "status",    "user",
    "group",          "program",          "queue",     "partition",
    "preceding job",  "think time"};
constexpr double max_processors = 1e8;
constexpr double max_value = 1e15;

void read_header(std::string_view comment, Log& log) {
  const std::vector<std::string_view> words = split(comment, "; \t:");
  const std::optional<double> value = words.size() < 2 ? std::nullopt : parse_number<double>(words[1]);
  if (!value || *value < 0 || *value > max_value) return;
  if (equals_ignoring_case(words[0], "UnixStartTime")) log.start = from_unix_seconds(*value);
  if (equals_ignoring_case(words[0], "MaxProcs") || equals_ignoring_case(words[0], "MaxNodes"))
    log.processors = std::max(log.processors, static_cast<int>(std::min(*value, max_processors)));
}

std::optional<Job> read_job(std::string_view line) {
  const std::vector<std::string_view> words = split(line);
  if (words.size() != field_names.size())
    throw InputError(
        fmt::format("a job has 18 fields, with -1 for the unknown, but this line has {}", words.size()));
  std::array<double, field_names.size()> fields{};
  for (std::size_t i = 0; i < fields.size(); ++i) {
    const std::optional<double> value = parse_number<double>(words[i]);
    if (!value || std::abs(*value) > max_value)
      throw InputError(
          fmt::format("the {} is {}, which is not a number in range", field_names[i], in_quotes(words[i])));
    fields[i] = *value;
  }
  const auto [number, submit, wait, run, allocated, cpu, memory, asked, asked_time, asked_memory, status,
              user, group, program, queue, partition, preceding, think] = fields;
  const double processors = allocated >= 1 ? allocated : asked;
  if (processors > max_processors) throw InputError("a job can have at most 100,000,000 processors");
  // The parts of a job that was checkpointed come after a record of the whole.
  const bool part = status >= 2 && status <= 4;
  if (submit < 0 || run < 0 || processors < 1 || part) return std::nullopt;
  return Job{.number = std::llround(number),
             .submit = Seconds{submit},
             .wait = Seconds{std::max(0.0, wait)},
             .run = Seconds{run},
             .processors = static_cast<int>(processors),
             .requested = asked_time > 0 ? std::optional(Seconds{asked_time}) : std::nullopt,
             .completed = status != 0 && status != 5,
             .user = std::llround(user),
             .program = std::llround(program)};
}

}  // namespace

Log read_log(std::string_view text, const std::string& file) {
  Log log;
  for (int number = 1; !text.empty(); ++number) {
    const std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    const std::string_view record = trim(line.substr(0, line.find(';')));
    if (record.empty()) {
      read_header(line, log);
      continue;
    }
    try {
      if (const std::optional<Job> job = read_job(record)) {
        log.jobs.push_back(*job);
        log.processors = std::max(log.processors, job->processors);
      } else {
        ++log.skipped;
      }
    } catch (const InputError& error) {
      throw InputError({file, number}, error.cause());
    }
  }
  if (log.jobs.empty()) throw InputError({file}, "the log has no job that ran");
  std::ranges::stable_sort(log.jobs, {}, &Job::submit);
  return log;
}

}  // namespace blomers::swf
