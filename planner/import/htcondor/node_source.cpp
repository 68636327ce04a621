#include "planner/import/htcondor/node_source.hpp"

#include "core/json.hpp"
#include "core/raw_bytes.hpp"

namespace blomers::foreign {
namespace {

Json with_place(Json json, const Location& where) {
  json["file"] = where.file;
  json["line"] = where.line;
  return json;
}

std::string text_in(const Json& json, std::string_view key) {
  return optional_member<std::string>(json, key).value_or("");
}

int number_in(const Json& json, std::string_view key) {
  return optional_member<int>(json, key).value_or(0);
}

Location place_in(const Json& json) {
  return {text_in(json, "file"), number_in(json, "line")};
}

Json script_json(const DagScript& script) {
  Json json{{"words", script.words},
            {"defer_seconds", script.defer_seconds},
            {"debug_file", script.debug_file},
            {"debug_streams", script.debug_streams}};
  if (script.defer_on) json["defer_on"] = *script.defer_on;
  return with_place(std::move(json), script.where);
}

std::optional<DagScript> script_in(const Json& json) {
  if (json.is_null()) return std::nullopt;
  DagScript script{string_list_member(json, "words"),
                   place_in(json),
                   optional_member<int>(json, "defer_on"),
                   number_in(json, "defer_seconds"),
                   text_in(json, "debug_file"),
                   text_in(json, "debug_streams")};
  if (script.words.empty()) refuse_member("words", "given");
  return script;
}

}  // namespace

std::string to_text(const NodeSource& source) {
  const DagNode& node = source.node;
  Json json{{"node", node.name},
            {"reader", source.reader},
            {"cluster", node.cluster},
            {"digest", source.sources.digest},
            {"workflow", source.workflow}};
  const auto add = [&](const char* key, const auto& value) {
    if (value != std::remove_cvref_t<decltype(value)>{}) json[key] = value;
  };
  add("submit_file", node.submit_file);
  add("folder", node.submission.folder.string());
  add("inline", node.submission.is_inline);
  add("sub_dag", node.is_sub_dag);
  add("alone", node.is_alone);
  add("retries", node.retries);
  add("priority", node.priority);
  add("variables", source.sources.variables);
  add("numbered_tasks", source.numbered_tasks);
  if (node.parent_names) json["parents"] = *node.parent_names;
  if (node.pre) json["pre"] = script_json(*node.pre);
  if (node.post) json["post"] = script_json(*node.post);
  if (node.pre_skip) json["pre_skip"] = *node.pre_skip;
  if (node.no_retry_exit) json["no_retry_exit"] = *node.no_retry_exit;
  for (const auto& [name, text, where, appended] : node.assignments)
    json["vars"].push_back(with_place({{"name", name}, {"text", text}, {"appended", appended}}, where));
  for (const auto& [text, where] : source.lines) json["lines"].push_back(with_place({{"text", text}}, where));
  return dump_json(with_place(std::move(json), node.submission.where));
}

NodeSource node_source_in(std::string_view text) {
  const Json json = parse_json(escape_raw_bytes(text));
  const auto flag = [](const Json& in, std::string_view key) {
    return optional_member<bool>(in, key).value_or(false);
  };
  NodeSource source{.reader = required_member<std::string>(json, "reader"),
                    .sources = {required_member<std::uint64_t>(json, "digest")},
                    .numbered_tasks = std::min(number_in(json, "numbered_tasks"), model::max_tasks),
                    .workflow = required_member<std::uint64_t>(json, "workflow")};
  DagNode& node = source.node;
  node.name = required_member<std::string>(json, "node");
  node.submission = {
      .where = place_in(json), .is_inline = flag(json, "inline"), .folder = text_in(json, "folder")};
  node.submit_file = text_in(json, "submit_file");
  node.is_sub_dag = flag(json, "sub_dag");
  node.is_alone = flag(json, "alone");
  node.cluster = number_in(json, "cluster");
  node.retries = number_in(json, "retries");
  node.priority = number_in(json, "priority");
  node.parent_names = optional_member<std::string>(json, "parents");
  node.pre = script_in(member(json, "pre"));
  node.post = script_in(member(json, "post"));
  node.pre_skip = optional_member<int>(json, "pre_skip");
  node.no_retry_exit = optional_member<int>(json, "no_retry_exit");
  for (const Json& each : member(json, "vars"))
    node.assignments.push_back(
        {text_in(each, "name"), text_in(each, "text"), place_in(each), flag(each, "appended")});
  for (const Json& each : member(json, "lines"))
    source.lines.push_back({text_in(each, "text"), place_in(each)});
  const Json& variables = member(json, "variables");
  for (const auto& entry : variables.items())
    source.sources.variables[entry.key()] = text_in(variables, entry.key());
  return source;
}

}  // namespace blomers::foreign
