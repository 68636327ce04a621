#include "planner/formats/plans/plan_json.hpp"

#include <fmt/compile.h>

#include <algorithm>
#include <array>
#include <utility>

#include "core/error.hpp"
#include "core/json.hpp"

namespace blomers::formats {
namespace {

/// Writes JSON straight to text: a tree of 100,000 placements would take longer than their planning.
class JsonWriter {
 public:
  void open(char bracket) {
    separate();
    text_ += bracket;
    first_ = true;
  }

  void close(char bracket) {
    text_ += bracket;
    first_ = false;
  }

  void key(std::string_view name) {
    separate();
    text_.append("\"").append(name).append("\":");
    first_ = true;
  }

  /// Something that is JSON already.
  void raw(std::string_view json) {
    separate();
    text_ += json;
  }

  void value(std::string_view text) {
    const bool plain =
        std::ranges::all_of(text, [](char c) { return c >= ' ' && c <= '~' && c != '"' && c != '\\'; });
    if (!plain) return raw(dump_json(Json(text)));
    separate();
    text_.append("\"").append(text).append("\"");
  }

  void value(double number) {
    std::array<char, 32> digits{};
    raw({digits.data(), fmt::format_to(digits.data(), FMT_COMPILE("{}"), number)});
  }

  void member(std::string_view name, const auto& content) {
    key(name);
    value(content);
  }

  void member(std::string_view name, const std::optional<double>& number) {
    if (number) member(name, *number);
  }

  template <class Range, class Write>
  void objects(std::string_view name, const Range& items, Write write) {
    key(name);
    open('[');
    for (const auto& item : items) {
      open('{');
      write(item);
      close('}');
    }
    close(']');
  }

  void strings(std::string_view name, const std::vector<std::string>& items) {
    key(name);
    open('[');
    for (const std::string& item : items) value(item);
    close(']');
  }

  std::string text() && { return std::move(text_); }

 private:
  void separate() {
    if (!std::exchange(first_, false)) text_ += ',';
  }

  std::string text_;
  bool first_ = true;
};

void write_job(JsonWriter& out, const model::PlannedJob& job) {
  out.member("name", job.name);
  if (!job.user.empty()) out.member("user", job.user);
  out.member("priority", job.priority);
  out.member("start", job.start);
  out.member("end", job.end);
  out.member("deadline", job.deadline);
  out.member("lateness", job.lateness);
  out.member("unplaced", job.unplaced);
  out.objects("precedence", job.precedence, [&](const model::Precedence& precedence) {
    out.member("task", precedence.task);
    out.strings("after", precedence.after);
  });
}

void write_placement(JsonWriter& out, const model::PlacedTask& placed) {
  out.member("job", placed.job);
  out.member("task", placed.task);
  out.member("node", placed.node);
  if (!placed.other_nodes.empty()) out.strings("other_nodes", placed.other_nodes);
  out.member("start", placed.start);
  out.member("end", placed.end);
  out.member("cores", placed.cores);
  if (!placed.running) return;
  out.key("running");
  out.raw("true");
}

void write_unplaced(JsonWriter& out, const std::vector<model::UnplacedTask>& tasks) {
  const std::vector<model::Reason>* last = nullptr;  // the copies of a task have the same
  std::string reasons;
  out.objects("unplaced", tasks, [&](const model::UnplacedTask& task) {
    if (!last || *last != task.reasons) {
      Json list = Json::array();
      for (const model::Reason& reason : task.reasons) list.push_back(reason_to_json(reason));
      reasons = dump_json(list);
      last = &task.reasons;
    }
    out.member("job", task.job);
    out.member("task", task.task);
    out.key("reasons");
    out.raw(reasons);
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

model::PlannedJob planned_job_from(const Json& json) {
  return {required_member<std::string>(json, "name"),
          text_member(json, "user"),
          optional_member<int>(json, "priority").value_or(0),
          optional_member<double>(json, "start"),
          optional_member<double>(json, "end"),
          optional_member<double>(json, "deadline"),
          number_member(json, "lateness"),
          optional_member<int>(json, "unplaced").value_or(0),
          read_json_list(json, "precedence", [](const Json& item) {
            return model::Precedence{required_member<std::string>(item, "task"),
                                     string_list_member(item, "after")};
          })};
}

model::PlacedTask placed_task_from(const Json& json) {
  return {required_member<std::string>(json, "job"),
          required_member<std::string>(json, "task"),
          required_member<std::string>(json, "node"),
          string_list_member(json, "other_nodes"),
          required_member<double>(json, "start"),
          required_member<double>(json, "end"),
          optional_member<int>(json, "cores").value_or(1),
          optional_member<bool>(json, "running").value_or(false)};
}

model::UnplacedTask unplaced_task_from(const Json& json) {
  return {required_member<std::string>(json, "job"), required_member<std::string>(json, "task"),
          read_json_list(json, "reasons", reason_from_json)};
}

model::PlannedNode planned_node_from(const Json& json) {
  return {required_member<std::string>(json, "name"), text_member(json, "site"),
          optional_member<int>(json, "cores").value_or(1), text_member(json, "unavailable")};
}

}  // namespace

std::string plan_json_text(const model::PlanRecord& plan) {
  JsonWriter out;
  out.open('{');
  out.member("makespan", plan.makespan);
  out.member("lower_bound", plan.lower_bound);
  out.member("origin", format_timestamp(plan.origin));
  out.member("policy", model::policy_name(plan.policy));
  out.member("algorithm", plan.algorithm);
  out.objects("nodes", plan.nodes, [&](const model::PlannedNode& node) {
    out.member("name", node.name);
    if (!node.site.empty()) out.member("site", node.site);
    out.member("cores", node.cores);
    if (!node.unavailable.empty()) out.member("unavailable", node.unavailable);
  });
  out.objects("jobs", plan.jobs, [&](const model::PlannedJob& job) { write_job(out, job); });
  out.objects("placements", plan.placements,
              [&](const model::PlacedTask& placed) { write_placement(out, placed); });
  write_unplaced(out, plan.unplaced);
  out.close('}');
  return std::move(out).text();
}

Json plan_to_json(const model::PlanRecord& plan) {
  return parse_json(plan_json_text(plan));
}

model::PlanRecord plan_from_json(const Json& json) {
  model::PlanRecord plan{.algorithm = text_member(json, "algorithm"),
                         .makespan = required_member<double>(json, "makespan"),
                         .lower_bound = number_member(json, "lower_bound"),
                         .nodes = read_json_list(json, "nodes", planned_node_from),
                         .jobs = read_json_list(json, "jobs", planned_job_from),
                         .placements = read_json_list(json, "placements", placed_task_from),
                         .unplaced = read_json_list(json, "unplaced", unplaced_task_from)};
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
