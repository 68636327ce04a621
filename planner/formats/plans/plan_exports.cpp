#include "planner/formats/plans/plan_exports.hpp"

#include <fmt/format.h>

#include <iterator>

#include "core/text.hpp"
#include "core/xml/xml.hpp"
#include "planner/formats/fields.hpp"

namespace blomers::formats {
namespace {

void add_names(pugi::xml_node parent, const char* element, const std::vector<std::string>& names) {
  for (const std::string& name : names) add_element(parent, element, {{"name", name}});
}

void add_job(pugi::xml_node plan, const model::PlannedJob& job) {
  const pugi::xml_node element = add_element(plan, "job",
                                             {{"name", job.name},
                                              {"user", job.user},
                                              {"priority", job.priority},
                                              {"start", job.start},
                                              {"end", job.end},
                                              {"deadline", job.deadline},
                                              {"lateness", job.lateness},
                                              {"unplaced", job.unplaced}});
  for (const model::Precedence& precedence : job.precedence)
    add_names(add_element(element, "precedence", {{"task", precedence.task}}), "after", precedence.after);
}

void add_placement(pugi::xml_node plan, const model::PlacedTask& placed) {
  const pugi::xml_node element = add_element(plan, "placement",
                                             {{"job", placed.job},
                                              {"task", placed.task},
                                              {"node", placed.node},
                                              {"start", placed.start},
                                              {"end", placed.end},
                                              {"cores", placed.cores},
                                              {"running", placed.running ? "true" : ""}});
  add_names(element, "other-node", placed.other_nodes);
}

void add_reason(pugi::xml_node unplaced, const model::Reason& reason) {
  const auto only_if = [](bool condition, auto number) {
    return condition ? std::optional<double>(number) : std::nullopt;
  };
  const pugi::xml_node element =
      add_element(unplaced, "reason",
                  {{"kind", model::kind_name(reason.kind)},
                   {"text", model::describe(reason)},
                   {"remedy", model::remedy(reason)},
                   {"subject", reason.subject},
                   {"wanted", reason.wanted},
                   {"found", reason.found},
                   {"needed", only_if(reason.needed > 0, reason.needed)},
                   {"available", only_if(reason.needed > 0, reason.available)},
                   {"total", only_if(reason.total > 0, reason.total)},
                   {"node-count", only_if(reason.node_count > 0, reason.node_count)}});
  add_names(element, "node", reason.nodes);
}

}  // namespace

std::string plan_csv(const model::PlanRecord& plan) {
  std::string text = "job,task,node,start,end,cores,state,other_nodes,reasons\r\n";
  for (const model::PlacedTask& placed : plan.placements) {
    fmt::format_to(std::back_inserter(text), "{},{},{},{},{},{},{},{},\r\n", csv_field(placed.job),
                   csv_field(placed.task), csv_field(placed.node), placed.start, placed.end, placed.cores,
                   placed.running ? "running" : "planned",
                   csv_field(fmt::to_string(fmt::join(placed.other_nodes, " "))));
  }
  for (const model::UnplacedTask& unplaced : plan.unplaced) {
    std::string reasons;
    for (const model::Reason& reason : unplaced.reasons)
      reasons.append(reasons.empty() ? "" : "; ").append(model::describe(reason));
    fmt::format_to(std::back_inserter(text), "{},{},,,,,unplaced,,{}\r\n", csv_field(unplaced.job),
                   csv_field(unplaced.task), csv_field(reasons));
  }
  return text;
}

std::string plan_xml(const model::PlanRecord& plan) {
  pugi::xml_document document;
  const pugi::xml_node root = add_element(document.root(), "plan",
                                          {{"version", format_version},
                                           {"makespan", plan.makespan},
                                           {"lower-bound", plan.lower_bound},
                                           {"origin", format_timestamp(plan.origin)},
                                           {"policy", model::policy_name(plan.policy)},
                                           {"algorithm", plan.algorithm}});
  for (const model::PlannedNode& node : plan.nodes) {
    add_element(
        root, "node",
        {{"name", node.name}, {"site", node.site}, {"cores", node.cores}, {"unavailable", node.unavailable}});
  }
  for (const model::PlannedJob& job : plan.jobs) add_job(root, job);
  for (const model::PlacedTask& placed : plan.placements) add_placement(root, placed);
  for (const model::UnplacedTask& unplaced : plan.unplaced) {
    const pugi::xml_node element =
        add_element(root, "unplaced", {{"job", unplaced.job}, {"task", unplaced.task}});
    for (const model::Reason& reason : unplaced.reasons) add_reason(element, reason);
  }
  return dump_xml(document);
}

}  // namespace blomers::formats
