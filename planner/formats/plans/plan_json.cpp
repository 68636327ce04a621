#include "planner/formats/plans/plan_json.hpp"

#include <algorithm>
#include <utility>

#include "core/error.hpp"
#include "core/json.hpp"
#include "reports/formats/json_writer.hpp"

namespace blomers::formats {
namespace {

// A tree of 100,000 placements would take longer to build than their plan.
using reports::JsonWriter;

template <class Range, class Write>
void write_objects(JsonWriter& out, std::string_view name, const Range& items, Write write_members) {
  out.key(name).begin_array();
  for (const auto& item : items) {
    out.begin_object();
    write_members(item);
    out.end_object();
  }
  out.end_array();
}

void write_strings(JsonWriter& out, std::string_view name, const std::vector<std::string>& items) {
  out.key(name).begin_array();
  for (const std::string& item : items) out.text(item);
  out.end_array();
}

void write_id(JsonWriter& out, std::string_view name, model::JobId id) {
  if (id != 0) out.key(name).whole(static_cast<std::uint64_t>(id));
}

void write_job(JsonWriter& out, const model::PlannedJob& job) {
  out.key("name").text(job.name);
  write_id(out, "id", job.id);
  if (!job.user.empty()) out.key("user").text(job.user);
  out.key("priority").exact(job.priority);
  if (job.start) out.key("start").exact(*job.start);
  if (job.end) out.key("end").exact(*job.end);
  if (job.deadline) out.key("deadline").exact(*job.deadline);
  out.key("lateness").exact(job.lateness);
  out.key("unplaced").exact(job.unplaced);
  write_objects(out, "precedence", job.precedence, [&](const model::Precedence& precedence) {
    out.key("task").text(precedence.task);
    write_strings(out, "after", precedence.after);
  });
}

void write_placement(JsonWriter& out, const model::PlacedTask& placed) {
  out.key("job").text(placed.job);
  write_id(out, "job_id", placed.job_id);
  out.key("task").text(placed.task);
  out.key("node").text(placed.node);
  if (!placed.other_nodes.empty()) write_strings(out, "other_nodes", placed.other_nodes);
  out.key("start").exact(placed.start);
  out.key("end").exact(placed.end);
  out.key("cores").exact(placed.cores);
  if (placed.running) out.key("running").flag(true);
}

void write_unplaced(JsonWriter& out, const std::vector<model::UnplacedTask>& tasks) {
  const std::vector<model::Reason>* last = nullptr;  // the copies of a task have the same
  std::string reasons;
  write_objects(out, "unplaced", tasks, [&](const model::UnplacedTask& task) {
    if (!last || *last != task.reasons) {
      Json list = Json::array();
      for (const model::Reason& reason : task.reasons) list.push_back(reason_to_json(reason));
      reasons = dump_json(list);
      last = &task.reasons;
    }
    out.key("job").text(task.job);
    write_id(out, "job_id", task.job_id);
    out.key("task").text(task.task);
    out.key("reasons").raw(reasons);
  });
}

void write_blocks(JsonWriter& out, const model::PlanRecord& plan) {
  out.key("node_sets").begin_array();
  for (const std::vector<std::string>& nodes : plan.node_sets) {
    out.begin_array();
    for (const std::string& node : nodes) out.text(node);
    out.end_array();
  }
  out.end_array();
  write_objects(out, "blocks", plan.blocks, [&](const model::PlannedBlock& block) {
    out.key("job").text(block.job);
    write_id(out, "job_id", block.job_id);
    out.key("task").text(block.task);
    out.key("jobs").exact(block.jobs);
    out.key("tasks").exact(block.tasks);
    out.key("start").exact(block.start);
    out.key("end").exact(block.end);
    out.key("cores").exact(block.cores);
    out.key("node_set").whole(block.node_set);
  });
}

template <class Read>
auto read_json_list(const Json& object, std::string_view key, Read read) {
  const Json& list = member(object, key);
  if (!list.is_null() && !list.is_array()) refuse_member(key, "a list");
  std::vector<decltype(read(list))> items;
  items.reserve(list.size());
  for (const Json& item : list) items.push_back(read(item));
  return items;
}

std::string text_member(const Json& object, std::string_view key) {
  return optional_member<std::string>(object, key).value_or("");
}

double number_member(const Json& object, std::string_view key) {
  return optional_member<double>(object, key).value_or(0);
}

model::JobId id_member(const Json& object, std::string_view key) {
  return optional_member<model::JobId>(object, key).value_or(0);
}

model::PlannedJob planned_job_from(const Json& json) {
  return {required_member<std::string>(json, "name"),
          text_member(json, "user"),
          optional_member<int>(json, "priority").value_or(0),
          optional_member<double>(json, "start"),
          optional_member<double>(json, "end"),
          optional_member<double>(json, "deadline"),
          number_member(json, "lateness"),
          optional_member<int>(json, "unplaced").value_or(0),
          read_json_list(json, "precedence",
                         [](const Json& item) {
                           return model::Precedence{required_member<std::string>(item, "task"),
                                                    string_list_member(item, "after")};
                         }),
          std::nullopt,
          id_member(json, "id")};
}

model::PlacedTask placed_task_from(const Json& json) {
  return {required_member<std::string>(json, "job"),
          required_member<std::string>(json, "task"),
          required_member<std::string>(json, "node"),
          string_list_member(json, "other_nodes"),
          required_member<double>(json, "start"),
          required_member<double>(json, "end"),
          optional_member<int>(json, "cores").value_or(1),
          optional_member<bool>(json, "running").value_or(false),
          id_member(json, "job_id")};
}

model::UnplacedTask unplaced_task_from(const Json& json) {
  return {required_member<std::string>(json, "job"), required_member<std::string>(json, "task"),
          read_json_list(json, "reasons", reason_from_json), id_member(json, "job_id")};
}

model::PlannedBlock planned_block_from(const Json& json) {
  return {required_member<std::string>(json, "job"),
          text_member(json, "task"),
          id_member(json, "job_id"),
          optional_member<int>(json, "jobs").value_or(1),
          required_member<int>(json, "tasks"),
          required_member<double>(json, "start"),
          required_member<double>(json, "end"),
          number_member(json, "cores"),
          required_member<std::uint32_t>(json, "node_set")};
}

void read_blocks(const Json& json, model::PlanRecord& plan) {
  plan.node_sets = read_json_list(json, "node_sets", [](const Json& names) {
    if (!names.is_array() || !std::ranges::all_of(names, &Json::is_string))
      refuse_member("node_sets", "a list of lists of names");
    return names.get<std::vector<std::string>>();
  });
  plan.blocks = read_json_list(json, "blocks", planned_block_from);
  for (const model::PlannedBlock& block : plan.blocks) {
    if (block.node_set >= plan.node_sets.size()) refuse_member("node_set", "a position in \"node_sets\"");
  }
  plan.more_jobs = optional_member<int>(json, "more_jobs").value_or(0);
}

model::PlannedNode planned_node_from(const Json& json) {
  return {required_member<std::string>(json, "name"), text_member(json, "site"),
          optional_member<int>(json, "cores").value_or(1), text_member(json, "unavailable")};
}

}  // namespace

std::string plan_json_text(const model::PlanRecord& plan) {
  JsonWriter out;
  out.begin_object();
  out.key("makespan").exact(plan.makespan);
  out.key("lower_bound").exact(plan.lower_bound);
  out.key("origin").text(format_timestamp(plan.origin));
  out.key("policy").text(model::policy_name(plan.policy));
  out.key("algorithm").text(plan.algorithm);
  write_objects(out, "nodes", plan.nodes, [&](const model::PlannedNode& node) {
    out.key("name").text(node.name);
    if (!node.site.empty()) out.key("site").text(node.site);
    out.key("cores").exact(node.cores);
    if (!node.unavailable.empty()) out.key("unavailable").text(node.unavailable);
  });
  write_objects(out, "jobs", plan.jobs, [&](const model::PlannedJob& job) { write_job(out, job); });
  write_objects(out, "placements", plan.placements,
                [&](const model::PlacedTask& placed) { write_placement(out, placed); });
  write_unplaced(out, plan.unplaced);
  if (!plan.blocks.empty()) write_blocks(out, plan);
  if (plan.more_jobs > 0) out.key("more_jobs").exact(plan.more_jobs);
  return out.end_object().take();
}

model::PlanRecord plan_from_json(const Json& json) {
  model::PlanRecord plan{.algorithm = text_member(json, "algorithm"),
                         .makespan = required_member<double>(json, "makespan"),
                         .lower_bound = number_member(json, "lower_bound"),
                         .nodes = read_json_list(json, "nodes", planned_node_from),
                         .jobs = read_json_list(json, "jobs", planned_job_from),
                         .placements = read_json_list(json, "placements", placed_task_from),
                         .unplaced = read_json_list(json, "unplaced", unplaced_task_from)};
  read_blocks(json, plan);
  if (const auto origin = optional_member<std::string>(json, "origin"))
    plan.origin = parse_timestamp(*origin);
  if (const auto policy = optional_member<std::string>(json, "policy"))
    plan.policy = model::parse_policy(*policy);
  return plan;
}

Json reason_to_json(const model::Reason& reason) {
  Json json;
  json["kind"] = model::kind_name(reason.kind);
  json["text"] = model::describe(reason);
  json["remedy"] = model::remedy(reason);
  if (!reason.subject.empty()) json["subject"] = reason.subject;
  if (!reason.wanted.empty()) json["wanted"] = reason.wanted;
  if (!reason.found.empty()) json["found"] = reason.found;
  if (reason.needed > 0) {
    json["needed"] = reason.needed;
    json["available"] = reason.available;
  }
  if (reason.total > 0) json["total"] = reason.total;
  if (reason.node_count > 0) {
    json["node_count"] = reason.node_count;
    json["nodes"] = reason.nodes;
  }
  return json;
}

model::Reason reason_from_json(const Json& json) {
  return {model::parse_reason_kind(required_member<std::string>(json, "kind")),
          text_member(json, "subject"),
          text_member(json, "wanted"),
          text_member(json, "found"),
          number_member(json, "needed"),
          number_member(json, "available"),
          number_member(json, "total"),
          optional_member<int>(json, "node_count").value_or(0),
          string_list_member(json, "nodes")};
}

}  // namespace blomers::formats
