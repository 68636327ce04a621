#include "cli/options/environment_options.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <map>

#include "core/json.hpp"
#include "core/text.hpp"
#include "planner/import/environment.hpp"

namespace blomers::cli {
namespace {

using VariableMap = std::map<std::string, std::string>;

/// "NAME=value", or a name alone for the value that it has here.
void add_variable(VariableMap& variables, std::string_view option, std::string_view entry) {
  const std::string name(entry.substr(0, entry.find('=')));
  const char* const own = std::getenv(name.c_str());
  if (name == entry && own == nullptr)
    throw InputError(
        fmt::format("{}: {} is not set; to give it a value, write NAME=value", option, in_quotes(name)));
  variables[name] = name == entry ? std::string_view(own) : entry.substr(name.size() + 1);
}

void add_own_environment(VariableMap& variables) {
  std::vector<std::string> refused;
  for (model::Variable& variable : foreign::portable_environment(&refused))
    variables.try_emplace(variable.name, std::move(variable.value));
  for (const std::string& name : refused)
    fmt::print(
        stderr,
        "blomers: warning: the variable {} stays behind, since its name is unusable or its value too long\n",
        in_quotes(name));
}

}  // namespace

void EnvironmentOptions::declare(const Command& command) {
  command
      .option("--export", "LIST", exported_,
              "Which of your variables tasks get: ALL, NONE or names (NONE for -c and job files, else ALL)")
      .option("--env", "NAME=VALUE", set_, "Give the tasks this variable; may be repeated");
}

void EnvironmentOptions::apply(Json& job, bool carries_all) const {
  const std::vector<std::string_view> listed = split(exported_, ",");
  const auto lists = [&](std::string_view word) {
    return std::ranges::any_of(listed,
                               [word](std::string_view item) { return equals_ignoring_case(item, word); });
  };
  if (lists("all") && lists("none")) throw InputError("--export: give either ALL or NONE");
  const bool all = listed.empty() ? carries_all : lists("all");
  if ((carries_all || all) && !job.contains("umask"))
    job["umask"] = fmt::format("{:03o}", foreign::process_umask());
  if (!given() && !all) return;

  VariableMap variables;
  // A Slurm script has taken the whole environment already, and --export has the last word.
  if (listed.empty() || all || !job.value("complete-env", false)) {
    for (const Json& variable : member(job, "env")) variables[variable.at("name")] = variable.at("value");
  }
  if (all) {
    add_own_environment(variables);
    job["complete-env"] = true;
  }
  for (const std::string_view item : listed) {
    if (!equals_ignoring_case(item, "all") && !equals_ignoring_case(item, "none"))
      add_variable(variables, "--export", item);
  }
  for (const std::string& entry : set_) add_variable(variables, "--env", entry);
  job.erase("env");
  for (const auto& [name, value] : variables) job["env"].push_back({{"name", name}, {"value", value}});
}

void EnvironmentOptions::warn_if_left_behind(const Json& params) const {
  if (!exported_.empty()) return;
  for (const auto& [name, kind] : {std::pair{"VIRTUAL_ENV", "virtualenv"},
                                   {"CONDA_PREFIX", "conda environment"},
                                   {"LOADEDMODULES", "modules"}}) {
    const char* const value = std::getenv(name);
    if (value == nullptr || *value == '\0' ||
        dump_json(params).find(fmt::format("\"{}", name)) != std::string::npos)
      continue;
    fmt::print(stderr,
               "blomers: warning: your active {} {} will be left behind; --export ALL takes your environment "
               "along, and --export NONE ends this warning\n",
               kind, in_quotes(value));
    return;
  }
}

}  // namespace blomers::cli
