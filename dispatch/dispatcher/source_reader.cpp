#include "dispatch/dispatcher/source_reader.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/json.hpp"
#include "core/process/system.hpp"
#include "planner/import/htcondor/htcondor.hpp"
#include "planner/import/import.hpp"
#include "wire/limits.hpp"

namespace blomers::dispatch {
namespace {

constexpr Seconds command_time_limit{60};

/// The job's folder and variables, over this process's.
foreign::ImportContext context_for(const Order& order) {
  foreign::ImportContext context = foreign::process_context(order.directory);
  context.will_run = true;
  context.variable = [&order, own = context.variable](const std::string& name) {
    const std::vector<model::Variable>& carried = order.execution.environment;
    const auto found = std::ranges::find(carried, name, &model::Variable::name);
    return found != carried.end() ? found->value : own(name);
  };
  context.run = [root = context.folder](const std::string& command, const std::string& folder) {
    ProgramResult result =
        run_program("/bin/sh", {"-c", "cd \"$0\" && exec </dev/null || exit\n" + command, root / folder},
                    command_time_limit, formats::max_input_size);
    const bool succeeded = result.status == ProgramResult::Status::succeeded;
    return succeeded ? std::optional(std::move(result.output)) : std::nullopt;
  };
  return context;
}

Status failure(std::string message) {
  return {.outcome = Outcome::error, .message = std::move(message)};
}

}  // namespace

void SourceReader::read(const Order& order, const std::string& source, ScriptHooks::AfterReading then) {
  readings_[order.stem()] = {std::move(then)};
  std::ignore = workers_.submit([this, order, source, alive = std::weak_ptr(alive_)](const std::stop_token&) {
    loop_.post([this, alive, stem = order.stem(), result = read_files(order, source)]() mutable {
      if (!alive.expired()) take(stem, std::move(result));
    });
  });
}

SourceReader::Reading SourceReader::read_files(const Order& order, const std::string& source) try {
  foreign::Notes notes;
  std::optional<foreign::RereadNode> node =
      foreign::reread_node(source, context_for(order), system_clock().utc(), notes);
  if (!node) return {};
  Reading result{.text = dump_json(formats::job_to_json(node->job)),
                 .replaces = std::move(node->replaces),
                 .warnings = fmt::format("{}", fmt::join(notes.lines(), "; "))};
  const Bytes limit = wire::Limits{}.message;
  if (std::ssize(dump_json(Json::array({result.text, result.replaces, result.warnings}))) <
      limit.count - kibibytes(1).count)
    return result;
  return {.fault = "its tasks pass the limit of " + format_bytes(limit) + " for one request"};
} catch (const std::exception& error) {
  return {.fault = error.what()};
}

void SourceReader::take(const std::string& stem, Reading result) {
  if (!result.fault.empty()) return finish(stem, failure(result.fault));
  if (result.text.empty()) return finish(stem, std::nullopt);
  result.then = std::move(readings_.at(stem).then);
  readings_[stem] = std::move(result);
  send(stem);
}

void SourceReader::send_all() {
  std::vector<std::string> stems;
  for (const auto& [stem, reading] : readings_) {
    if (!reading.text.empty() && !reading.awaits_answer) stems.push_back(stem);
  }
  for (const std::string& stem : stems) send(stem);
}

void SourceReader::send(const std::string& stem) {
  constexpr int most_tries = 10;
  wire::Connection* const connection = scheduler_();
  if (connection == nullptr) return;
  Reading& reading = readings_.at(stem);
  reading.awaits_answer = true;
  const auto answered = [this, stem, may_repeat = ++reading.times_sent < most_tries](
                            Json& result, const std::optional<wire::RpcError>& error) {
    readings_.at(stem).awaits_answer = false;
    if (error && error->fault() == wire::Fault::unavailable && may_repeat) {
      if (wire::Connection* const open = scheduler_()) open->close(error->what());
      return;
    }
    if (error && error->fault() == wire::Fault::unknown_method)
      return finish(stem, failure("its files have changed, but this scheduler cannot add tasks to the job"));
    if (error) return finish(stem, failure(fmt::format("its tasks were refused: {}", error->what())));
    const std::string verdict = result.value("verdict", "");
    if (verdict == "started") return finish(stem, std::nullopt);
    if (verdict != "grown") return finish(stem, Status{.outcome = Outcome::stopped});
    finish(stem, Status{.outcome = Outcome::exited, .exit = 0, .message = result.value("message", "")});
  };
  connection->call("dispatch.grow",
                   {{"attempt", stem},
                    {"text", reading.text},
                    {"replaces", reading.replaces},
                    {"warnings", reading.warnings}},
                   answered);
}

void SourceReader::finish(const std::string& stem, std::optional<Status> status) {
  readings_.extract(stem).mapped().then(std::move(status));
}

}  // namespace blomers::dispatch
