// An explanation as JSON, both ways, and as text.
#include <fmt/core.h>

#include "core/json.hpp"
#include "core/text.hpp"
#include "planner/explain/explanation.hpp"

namespace blomers::explain {

Json to_json(const Explanation& explanation) {
  Json json{{"job", explanation.job}, {"state", explanation.state}, {"summary", explanation.summary}};
  if (!explanation.task.empty()) json["task"] = explanation.task;
  Json& reasons = json["reasons"] = Json::array();
  for (const Finding& finding : explanation.findings) {
    Json& item = reasons.emplace_back(
        Json{{"kind", finding.kind}, {"text", finding.text}, {"numbers", finding.numbers}});
    if (!finding.task.empty()) item["task"] = finding.task;
    if (!finding.remedy.empty()) item["remedy"] = finding.remedy;
    if (!finding.nodes.empty()) item["nodes"] = finding.nodes;
    if (!finding.errors.empty()) item["errors"] = finding.errors;
  }
  return json;
}

Explanation explanation_from_json(const Json& json) {
  const auto text = [](const Json& object, std::string_view key) {
    return optional_member<std::string>(object, key).value_or("");
  };
  Explanation explanation{required_member<std::string>(json, "job"), text(json, "task"), text(json, "state"),
                          required_member<std::string>(json, "summary")};
  for (const Json& item : member(json, "reasons")) {
    Finding finding{text(item, "kind"),
                    text(item, "task"),
                    text(item, "text"),
                    text(item, "remedy"),
                    {},
                    string_list_member(item, "nodes"),
                    string_list_member(item, "errors")};
    const Json& numbers = member(item, "numbers");
    for (const auto& number : numbers.items())
      finding.numbers[number.key()] = required_member<double>(numbers, number.key());
    explanation.findings.push_back(std::move(finding));
  }
  return explanation;
}

std::string to_text(const Explanation& explanation) {
  std::string text = printable(explanation.summary) + "\n";
  const std::string* heading = nullptr;
  for (const Finding& finding : explanation.findings) {
    if (!heading || *heading != finding.task) {
      heading = &finding.task;
      text += finding.task.empty() ? "\nThe job\n" : fmt::format("\nThe task {}\n", in_quotes(finding.task));
    }
    text += fmt::format("  - {}\n", printable(finding.text));
    if (!finding.errors.empty()) text += "    The end of its errors:\n";
    for (const std::string& line : finding.errors) text += fmt::format("      {}\n", printable(line));
    if (!finding.remedy.empty()) text += fmt::format("    What would help: {}\n", printable(finding.remedy));
  }
  return text;
}

}  // namespace blomers::explain
