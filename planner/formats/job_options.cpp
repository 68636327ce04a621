#include "planner/formats/job_options.hpp"

#include <fmt/core.h>

#include <set>

#include "core/json.hpp"
#include "core/text.hpp"
#include "planner/formats/execution_reader.hpp"

namespace blomers::formats {
namespace {

constexpr std::size_t max_job_dependencies = 10'000;
constexpr std::size_t max_announcements = 16;

/// A caller's environment may have names that no shell could set, such as "BASH_FUNC_module%%".
std::string parse_environment_name(std::string_view text) {
  if (text.find('=') != std::string_view::npos || text.starts_with('-') || printable(text) != text)
    throw InputError(in_quotes(text) + " is not a variable's name");
  if (text.starts_with("BLOMERS_") && text != "BLOMERS_SERVER")
    throw InputError("names that start with BLOMERS_ are reserved");
  return parse_name(text);
}

int parse_umask(std::string_view text) {
  const std::string digits(trim(text));
  if (digits.empty() || digits.size() > 4 || digits.find_first_not_of("01234567") != std::string::npos ||
      std::stoi(digits, nullptr, 8) > 0777)
    throw InputError(in_quotes(text) + " is not a mask in octal, such as 022");
  return std::stoi(digits, nullptr, 8);
}

std::string parse_recipient(std::string_view text) {
  const std::string_view to = trim(text);
  if (printable(to) != to || to.find_first_of(" <>\"") != std::string_view::npos)
    throw InputError(in_quotes(text) + " is not one e-mail address or URL");
  return parse_name(to);
}

model::Environment read_environment(const Document& document, const Fields& job) {
  std::vector<model::Variable> variables;
  std::set<std::string> names;
  for (const Element& element : job.parts("env")) {
    const Fields fields(document, element, "env", {"name", "value"});
    variables.push_back(
        {fields.require("name", parse_environment_name), fields.require("value", parse_shell_text)});
    if (!names.insert(variables.back().name).second) fields.refuse("the name is repeated");
  }
  return {std::move(variables), job.read("complete-env", parse_bool).value_or(false)};
}

model::JobDependency read_job_dependency(const Document& document, const Element& element) {
  const Fields fields(document, element, "after", {"job", "on", "task", "each"});
  const auto condition = [](std::string_view text) { return parse_choice(text, job_condition_names); };
  model::JobDependency dependency{
      .name = fields.require("job", parse_name),
      .on = static_cast<model::JobDependency::On>(fields.read("on", condition).value_or(0)),
      .task = fields.read("task", parse_name).value_or(""),
      .each = fields.read("each", parse_bool).value_or(false)};
  dependency.job = std::max<model::JobId>(0, parse_number<model::JobId>(trim(dependency.name)).value_or(0));
  if (dependency.job != 0) dependency.name.clear();
  return dependency;
}

model::Announcement read_announcement(const Document& document, const Element& element) {
  const Fields fields(document, element, "notify", {"to", "on"});
  const auto event = [](std::string_view text) { return parse_choice(text, announcement_names); };
  return {fields.require("to", parse_recipient),
          static_cast<model::Announcement::On>(fields.read("on", event).value_or(0))};
}

}  // namespace

void read_job_options(const Document& document, const Fields& fields, model::Job& job) {
  job.environment = read_environment(document, fields);
  job.umask = fields.read("umask", parse_umask);
  job.after_any = fields.read("after-any", parse_bool).value_or(false);
  job.singleton = fields.read("singleton", parse_bool).value_or(false);
  job.hold = fields.read("hold", parse_bool).value_or(false);
  for (const Element& element : fields.parts("after")) {
    job.after_jobs.push_back(read_job_dependency(document, element));
    if (job.after_any && job.after_jobs.back().each)
      document.refuse(element.offset, R"(after: "each" cannot go with the job's "after-any")");
  }
  if (job.after_jobs.size() > max_job_dependencies)
    fields.refuse(fmt::format("it may wait for at most {} jobs", max_job_dependencies));
  for (const Element& element : fields.parts("notify"))
    job.announcements.push_back(read_announcement(document, element));
  if (job.announcements.size() > max_announcements)
    fields.refuse(fmt::format("it may have at most {} \"notify\"", max_announcements));
}

void write_job_options(const model::Job& job, Json& json) {
  for (const auto& [name, value] : job.environment.variables())
    json["env"].push_back({{"name", name}, {"value", value}});
  if (job.environment.complete()) json["complete-env"] = true;
  if (job.umask) json["umask"] = fmt::format("{:03o}", *job.umask);
  if (job.after_any) json["after-any"] = true;
  if (job.singleton) json["singleton"] = true;
  if (job.hold) json["hold"] = true;
  for (const model::JobDependency& dependency : job.after_jobs) {
    Json& after = json["after"].emplace_back();
    after["job"] = dependency.job != 0 ? Json(dependency.job) : Json(dependency.name);
    after["on"] = job_condition_names.at(static_cast<std::size_t>(dependency.on));
    if (!dependency.task.empty()) after["task"] = dependency.task;
    if (dependency.each) after["each"] = true;
  }
  for (const auto& [to, on] : job.announcements)
    json["notify"].push_back({{"to", to}, {"on", announcement_names.at(static_cast<std::size_t>(on))}});
}

}  // namespace blomers::formats
