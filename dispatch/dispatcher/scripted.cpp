#include "dispatch/dispatcher/scripted.hpp"

#include "core/error.hpp"

namespace blomers::dispatch {
namespace {

Order script_order(Order order, std::string step, std::string script) {
  order.step = std::move(step);
  order.command = std::move(script);
  order.execution.memory_limit.reset();
  return order;
}

Status as_decided_by(const Status& script, Status whole, const std::string& message) {
  whole.outcome = script.outcome;
  whole.exit = script.exit;
  whole.message = script.message.empty() ? message : message + ": " + script.message;
  return whole;
}

}  // namespace

void Scripted::start(const Order& order, Listener listener) {
  Errand& errand = errands_[order.stem()] = {order, std::move(listener)};
  if (order.execution.pre.empty()) return run_command(errand);
  run_step(errand, script_order(order, ".pre", order.execution.pre), [this, &errand](const Status& script) {
    script.succeeded() ? run_command(errand) : finish(errand, as_decided_by(script, {}, "in its pre script"));
  });
}

void Scripted::stop(const Order& order) {
  const auto found = errands_.find(order.stem());
  if (found == errands_.end()) return;
  Errand& errand = found->second;
  errand.order.stop = true;
  engine_for(errand.step).stop(errand.step);
}

void Scripted::run_command(Errand& errand) {
  run_step(errand, errand.order, [this, &errand](const Status& command) {
    const bool has_post = !errand.order.execution.post.empty();
    has_post&& command.outcome == Outcome::exited ? run_post(errand, command) : finish(errand, command);
  });
}

void Scripted::run_post(Errand& errand, const Status& command) {
  Order post = script_order(errand.order, ".post", errand.order.execution.post);
  post.execution.environment.push_back({"BLOMERS_EXIT", std::to_string(command.exit.value_or(0))});
  run_step(errand, std::move(post), [this, &errand, command](const Status& script) {
    const bool agree = script.succeeded() && command.succeeded();
    finish(errand, agree ? command : as_decided_by(script, command, "in its post script"));
  });
}

void Scripted::run_step(Errand& errand, Order step, const Listener& then) {
  errand.step = std::move(step);
  try {
    engine_for(errand.step).start(errand.step, [&errand, then](const Status& status) {
      if (status.ended()) return then(status);
      if (errand.step.step.empty()) errand.listener(status);
    });
  } catch (const Error& failure) {
    finish(errand, {.outcome = Outcome::error, .message = failure.what()});
  }
}

void Scripted::finish(const Errand& errand, const Status& status) {
  errands_.extract(errand.order.stem()).mapped().listener(status);
}

}  // namespace blomers::dispatch
