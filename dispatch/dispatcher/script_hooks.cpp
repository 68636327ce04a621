#include "dispatch/dispatcher/script_hooks.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/error.hpp"
#include "core/text.hpp"
#include "dispatch/engines/spool.hpp"
#include "planner/formats/sweeps.hpp"
#include "planner/model/variables/task_source.hpp"

namespace blomers::dispatch {
namespace {

Order script_order(Order order, std::string step, std::string script) {
  order.step = std::move(step);
  order.command = std::move(script);
  order.execution.script.clear();
  order.execution.memory_limit.reset();
  order.policy = {};
  order.agent.reset();  // it runs here, and holds nothing on the node
  return order;
}

/// A warning for a command that has succeeded, or nothing.
std::string unwritten_files(const Order& order) {
  const std::filesystem::path folder = working_folder(order);
  std::vector<std::string> missing;
  std::error_code ignored;
  for (const model::File& file : order.execution.writes) {
    // An absolute path may be on a disk that only its node sees.
    if (std::filesystem::path(file.path).is_absolute() && !order.local) continue;
    if (!std::filesystem::exists(folder / file.path, ignored) &&
        formats::find_files(file.path, folder).empty())
      missing.push_back(in_quotes(file.path));
  }
  return missing.empty() ? "" : fmt::format("it did not write {}", fmt::join(missing, ", "));
}

Status as_decided_by(const Status& script, Status whole, const std::string& message) {
  whole.outcome = script.outcome;
  whole.exit = script.exit;
  const std::string of_command = std::move(whole.message);
  whole.message = script.message.empty() ? message : message + ": " + script.message;
  add_remark(whole, of_command);
  return whole;
}

}  // namespace

void ScriptHooks::start(const Order& order, Listener listener) {
  Attempt& attempt = attempts_[order.stem()] = {order, std::move(listener)};
  std::vector<model::Variable>& variables = attempt.order.execution.environment;
  if (const auto source = std::ranges::find(variables, model::source_variable, &model::Variable::name);
      source != variables.end()) {
    attempt.source = std::move(source->value);
    variables.erase(source);
  }
  if (order.execution.pre.empty()) return read_source(attempt);
  run_step(attempt, script_order(attempt.order, ".pre", order.execution.pre),
           [this, &attempt](const Status& script) {
             script.succeeded() ? read_source(attempt)
                                : finish(attempt, as_decided_by(script, {}, "in its pre script"));
           });
}

void ScriptHooks::stop(const Order& order) {
  const auto found = attempts_.find(order.stem());
  if (found == attempts_.end()) return;
  Attempt& attempt = found->second;
  attempt.order.stop = true;
  attempt.order.superseded |= order.superseded;
  attempt.step.superseded = attempt.order.superseded;
  if (!attempt.step.task.empty()) engine_for(attempt.step).stop(attempt.step);
}

void ScriptHooks::read_source(Attempt& attempt) {
  if (attempt.source.empty() || attempt.order.started || attempt.order.stop) return run_command(attempt);
  attempt.step = {};
  read_source_(attempt.order, attempt.source, [this, &attempt](const std::optional<Status>& end) {
    end ? finish(attempt, *end) : run_command(attempt);
  });
}

void ScriptHooks::run_command(Attempt& attempt) {
  run_step(attempt, attempt.order, [this, &attempt](Status command) {
    if (command.succeeded()) add_remark(command, unwritten_files(attempt.order));
    if (attempt.order.execution.post.empty() || command.outcome != Outcome::exited)
      return finish(attempt, command);
    run_post(attempt, command);
  });
}

void ScriptHooks::run_post(Attempt& attempt, const Status& command) {
  Order post = script_order(attempt.order, ".post", attempt.order.execution.post);
  post.leased = post.started = false;  // both are about the command
  post.execution.environment.push_back({"BLOMERS_EXIT", std::to_string(command.exit.value_or(0))});
  run_step(attempt, std::move(post), [this, &attempt, command](const Status& script) {
    const bool agree = script.succeeded() && command.succeeded();
    finish(attempt, agree ? command : as_decided_by(script, command, "in its post script"));
  });
}

void ScriptHooks::run_step(Attempt& attempt, Order step, const Listener& then) {
  attempt.step = std::move(step);
  try {
    engine_for(attempt.step).start(attempt.step, [&attempt, then](const Status& status) {
      if (status.ended()) return then(status);
      if (attempt.step.step.empty() || !status.started) attempt.listener(status);
    });
  } catch (const Error& failure) {
    finish(attempt, {.outcome = Outcome::error, .message = failure.what()});
  }
}

void ScriptHooks::finish(const Attempt& attempt, const Status& status) {
  attempts_.extract(attempt.order.stem()).mapped().listener(status);
}

}  // namespace blomers::dispatch
