#include "protocol/orders/json.hpp"

#include <algorithm>

#include "core/encoding.hpp"
#include "core/error.hpp"
#include "core/json.hpp"
#include "core/raw_bytes.hpp"
#include "core/text.hpp"

namespace blomers::orders {
namespace {

Json paths_of(const std::vector<model::File>& files) {
  Json paths = Json::array();
  for (const model::File& file : files) paths.push_back(file.path);
  return paths;
}

std::vector<model::File> files_in(const Json& json, std::string_view key) {
  std::vector<model::File> files;
  for (std::string& path : string_list_member(json, key)) files.push_back({std::move(path)});
  return files;
}

template <class Amount, class Number>
std::optional<Amount> amount_in(const Json& json, std::string_view key) {
  const std::optional<Number> number = optional_member<Number>(json, key);
  if (number && (*number < 0 || static_cast<double>(*number) > 2e18)) refuse_member(key, "in range");
  return number ? std::optional(Amount{*number}) : std::nullopt;
}

model::Execution execution_in(const Json& json) {
  model::Execution execution;
  for (const std::string& entry : string_list_member(json, "environment")) {
    const std::string name = entry.substr(0, entry.find('='));
    if (name.size() == entry.size()) refuse_member("environment", "a list of NAME=value");
    execution.environment.push_back({name, entry.substr(name.size() + 1)});
  }
  execution.time_limit = amount_in<Seconds, double>(json, "time_limit");
  execution.memory_limit = amount_in<Bytes, std::int64_t>(json, "memory_limit_bytes");
  execution.output_limit = amount_in<Bytes, std::int64_t>(json, "output_limit_bytes");
  execution.restartable = optional_member<bool>(json, "restartable").value_or(false);
  execution.speculative = optional_member<bool>(json, "speculative").value_or(false);
  execution.signal = required_member<std::string>(json, "signal");
  execution.grace = Seconds{required_member<double>(json, "grace")};
  execution.directory = required_member<std::string>(json, "subfolder");
  execution.pre = required_member<std::string>(json, "pre");
  execution.post = required_member<std::string>(json, "post");
  execution.script = optional_member<std::string>(json, "script").value_or("");
  execution.reads = files_in(json, "reads");
  execution.writes = files_in(json, "writes");
  return execution;
}

std::optional<AgentAddress> agent_in(const Json& json) {
  const Json& agent = member(json, "agent");
  if (agent.is_null()) return std::nullopt;
  AgentAddress address{required_member<std::string>(agent, "socket"),
                       required_member<std::string>(agent, "epoch"),
                       required_member<std::string>(agent, "user")};
  if (!address.socket.starts_with('/') || !address.socket.ends_with(".sock")) return std::nullopt;
  return address;
}

NodePolicy policy_in(const Json& json) {
  return {.yields = optional_member<bool>(json, "yields").value_or(false),
          .cgroup = optional_member<std::string>(json, "cgroup").value_or(""),
          .enforced = optional_member<bool>(json, "enforced").value_or(false)};
}

bool holds_escaped_bytes(const Json& json) {
  if (json.is_string()) return has_escaped_bytes(json.get_ref<const std::string&>());
  return json.is_structured() && std::any_of(json.begin(), json.end(), holds_escaped_bytes);
}

void restore_bytes_in(Json& json) {
  if (json.is_string()) json = restore_raw_bytes(json.get_ref<const std::string&>());
  if (json.is_structured()) std::for_each(json.begin(), json.end(), restore_bytes_in);
}

}  // namespace

Json values_to_json(const std::vector<model::Variable>& values) {
  Json list = Json::array();
  for (const auto& [name, value] : values) list.push_back({{"name", name}, {"value", value}});
  return list;
}

std::vector<model::Variable> values_in(const Json& object, std::string_view key) {
  std::vector<model::Variable> values;
  for (const Json& each : member(object, key))
    values.push_back(
        {required_member<std::string>(each, "name"), required_member<std::string>(each, "value")});
  return values;
}

Json order_to_json(const Order& order) {
  const model::Execution& execution = order.execution;
  Json json = Json::object();
  json["job"] = order.job;
  json["attempt"] = order.attempt;
  json["folder"] = order.folder;
  json["task"] = order.task;
  json["nodes"] = order.nodes;
  json["earlier_tries"] = order.earlier_tries;
  json["failed_tasks"] = order.failed_tasks;
  json["local"] = order.local;
  json["cores"] = order.cores;
  if (order.gpus > 0) json["gpus"] = order.gpus;
  json["memory_bytes"] = order.memory.count;
  json["directory"] = order.directory;
  json["command"] = order.command;
  json["staged"] = order.staged;
  if (!order.sweep.empty()) json["sweep"] = values_to_json(order.sweep);
  json["repeated"] = order.repeated;
  json["age"] = order.age.count();
  json["stop"] = order.stop;
  if (order.superseded) json["superseded"] = true;
  if (order.started) json["started"] = true;
  if (order.leased) json["leased"] = true;
  if (const auto& agent = order.agent)
    json["agent"] = {{"socket", agent->socket}, {"epoch", agent->epoch}, {"user", agent->user}};
  if (order.policy.yields) json["yields"] = true;
  if (!order.policy.cgroup.empty()) json["cgroup"] = order.policy.cgroup;
  if (order.policy.enforced) json["enforced"] = true;
  if (order.estimate) json["estimate"] = order.estimate->count();
  json["environment"] = environment_of(order);
  if (execution.time_limit) json["time_limit"] = execution.time_limit->count();
  if (execution.memory_limit) json["memory_limit_bytes"] = execution.memory_limit->count;
  if (execution.output_limit) json["output_limit_bytes"] = execution.output_limit->count;
  if (execution.restartable) json["restartable"] = true;
  if (execution.speculative) json["speculative"] = true;
  json["signal"] = execution.signal;
  json["grace"] = execution.grace.count();
  json["subfolder"] = execution.directory;
  json["pre"] = execution.pre;
  json["post"] = execution.post;
  if (!execution.script.empty()) json["script"] = execution.script;
  if (order.complete_environment) json["complete_environment"] = true;
  json["reads"] = paths_of(execution.reads);
  json["writes"] = paths_of(execution.writes);
  return json;
}

Order order_from_json(const Json& given) {
  Json restored;
  if (holds_escaped_bytes(given)) {
    restore_bytes_in(restored = given);
    restored["task"] = member(given, "task");  // a name, which the job's definition has escaped too
  }
  const Json& json = restored.is_null() ? given : restored;
  Order order{.job = required_member<std::int64_t>(json, "job"),
              .attempt = required_member<std::int64_t>(json, "attempt"),
              .folder = required_member<std::string>(json, "folder"),
              .task = required_member<std::string>(json, "task"),
              .earlier_tries = required_member<int>(json, "earlier_tries"),
              .failed_tasks = required_member<int>(json, "failed_tasks"),
              .nodes = string_list_member(json, "nodes"),
              .local = required_member<bool>(json, "local"),
              .cores = required_member<int>(json, "cores"),
              .gpus = optional_member<int>(json, "gpus").value_or(0),
              .memory = {required_member<std::int64_t>(json, "memory_bytes")},
              .directory = required_member<std::string>(json, "directory"),
              .command = required_member<std::string>(json, "command"),
              .execution = execution_in(json),
              .staged = required_member<bool>(json, "staged"),
              .sweep = values_in(json, "sweep"),
              .repeated = required_member<bool>(json, "repeated"),
              .age = Seconds{required_member<double>(json, "age")},
              .stop = required_member<bool>(json, "stop"),
              .superseded = optional_member<bool>(json, "superseded").value_or(false),
              .started = optional_member<bool>(json, "started").value_or(false),
              .leased = optional_member<bool>(json, "leased").value_or(false),
              .agent = agent_in(json),
              .policy = policy_in(json),
              .estimate = amount_in<Seconds, double>(json, "estimate")};
  order.complete_environment = optional_member<bool>(json, "complete_environment").value_or(false);
  order.repeated |= order.started;
  if (order.nodes.empty()) refuse_member("nodes", "given");
  if (!is_job_folder(order.folder)) refuse_member("folder", "a job's folder");
  return order;
}

Json status_to_json(const Status& status) {
  Json json = Json::object();
  json["outcome"] = name_of(status.outcome);
  if (status.started) json["started"] = unix_seconds(*status.started);
  if (status.real) json["real_seconds"] = status.real->count();
  if (status.cpu) json["cpu_seconds"] = status.cpu->count();
  if (status.memory) json["memory_bytes"] = status.memory->count;
  if (status.exit) json["exit"] = *status.exit;
  if (!status.message.empty()) json["message"] = status.message;
  if (status.remote) json["remote"] = true;
  if (status.paused > Seconds{0}) json["paused_seconds"] = status.paused.count();
  if (status.frozen) json["frozen"] = true;
  if (status.refused) json["refused"] = true;
  return json;
}

Status status_from_json(const Json& json) {
  constexpr std::size_t longest_message = 1000;
  const auto name = required_member<std::string>(json, "outcome");
  const std::optional<Outcome> outcome = parse_outcome(name);
  if (!outcome) throw InputError(in_quotes(name) + " is not an outcome");
  const std::optional<Seconds> started = amount_in<Seconds, double>(json, "started");
  return {
      *outcome,
      started ? std::optional(Timestamp{*started}) : std::nullopt,
      amount_in<Seconds, double>(json, "real_seconds"),
      amount_in<Seconds, double>(json, "cpu_seconds"),
      amount_in<Bytes, std::int64_t>(json, "memory_bytes"),
      optional_member<int>(json, "exit"),
      std::string(utf8_prefix(optional_member<std::string>(json, "message").value_or(""), longest_message)),
      optional_member<bool>(json, "remote").value_or(false),
      optional_member<bool>(json, "refused").value_or(false),
      amount_in<Seconds, double>(json, "paused_seconds").value_or(Seconds{0}),
      optional_member<bool>(json, "frozen").value_or(false)};
}

Json task_report_to_json(const TaskReport& report) {
  Json json = status_to_json(report.status);
  json["attempt"] = report.attempt;
  json["cores"] = report.cores;
  json["pid"] = report.pid;
  json["needs_dispatcher"] = report.needs_dispatcher;
  json["epoch"] = report.epoch;
  if (!report.job.empty()) json["job"] = report.job;
  if (!report.task.empty()) json["task"] = report.task;
  return json;
}

TaskReport task_report_from_json(const Json& json) {
  return {.attempt = required_member<std::string>(json, "attempt"),
          .status = status_from_json(json),
          .cores = required_member<int>(json, "cores"),
          .pid = required_member<int>(json, "pid"),
          .needs_dispatcher = required_member<bool>(json, "needs_dispatcher"),
          .epoch = optional_member<std::string>(json, "epoch").value_or("")};
}

}  // namespace blomers::orders
