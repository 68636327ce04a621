#include "cli/options/one_line_job.hpp"

#include <algorithm>
#include <filesystem>

#include "core/json.hpp"
#include "core/text.hpp"
#include "planner/formats/jobs.hpp"
#include "wire/tls/certificate.hpp"

namespace blomers::cli {

void OneLineJob::declare_options(const Command& command) {
  command
      .option("-c,--command", "TEXT", fields_["command"],
              "Run this command with /bin/sh, instead of a job file")
      .option("--range", "X=1..100", lists_["range"],
              "Run it for each number, with the number in $X; several sweeps give every combination")
      .option("--values", "X='a b c'", lists_["values"], "Run it for each word")
      .option("--files", "X='*.png'", lists_["files"], "Run it for each file that matches")
      .option("--count", "N", fields_["count"], "Run this many copies, each with its $BLOMERS_INDEX")
      .option("--name", "TEXT", name_, "The job's name")
      .option("--estimate", "TIME", fields_["estimate"], "The estimated run time of each task")
      .option("--cores", "N", fields_["cores"], "Cores for each task (1)")
      .option("--memory", "SIZE", fields_["memory"], "Memory for each task")
      .option("--time-limit", "TIME", fields_["time-limit"], "Stop a task that runs longer than this")
      .option("--memory-limit", "SIZE", fields_["memory-limit"],
              "Stop a task that uses more memory than this")
      .option("--output-limit", "SIZE", fields_["output-limit"], "Kill a task that prints more")
      .option("--retries", "N", fields_["retries"], "Retry a failed task up to this many times (0)")
      .option("--reads", "FILE", lists_["reads"],
              "Copy this file to the node first; the name may contain ${X}")
      .option("--writes", "FILE", lists_["writes"], "Copy this file back afterwards");
}

bool OneLineJob::has_options() const {
  const auto given = [](const auto& entry) { return !entry.second.empty(); };
  return !name_.empty() || std::ranges::any_of(fields_, given) || std::ranges::any_of(lists_, given);
}

Json OneLineJob::submission() const {
  Json task{{"name", "task"}};
  for (const auto& [field, value] : fields_) {
    if (!value.empty()) task[field] = value;
  }
  for (const char* kind : {"range", "values", "files"}) {
    for (const std::string& sweep : lists_.at(kind)) {
      const std::size_t equals = sweep.find('=');
      if (equals == std::string::npos)
        throw InputError(std::string("--") + kind + ": " + in_quotes(sweep) +
                         " must start with a variable's name and =");
      task["sweep"].push_back({{"name", sweep.substr(0, equals)}, {kind, sweep.substr(equals + 1)}});
    }
  }
  for (const char* kind : {"reads", "writes"}) {
    for (const std::string& file : lists_.at(kind)) task[kind].push_back({{"file", file}});
  }
  const std::string folder = std::filesystem::current_path();
  const std::string name =
      name_.empty() ? "run-" + tls::sha256(folder + dump_json(task)).substr(0, 6) : name_;
  const Json job{{"name", name}, {"tasks", Json::array({task})}};
  try {
    const auto jobs =
        formats::read_jobs(dump_json(job), "command line", system_clock().utc(), formats::find_files);
    return {{"jobs", Json::array({formats::job_to_json(jobs.front())})}, {"directory", folder}};
  } catch (const InputError& error) {
    throw InputError(error.cause());
  }
}

}  // namespace blomers::cli
