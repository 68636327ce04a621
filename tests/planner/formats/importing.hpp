// Imports files that a test holds in memory.
#pragma once

#include <gmock/gmock.h>

#include <map>

#include "core/error.hpp"
#include "core/json.hpp"
#include "planner/import/import.hpp"

namespace blomers::foreign {

/// `files` must outlive it. Every pattern that is not for folders matches two files.
inline ImportContext context_of(const std::map<std::string, std::string>& files, bool will_run) {
  return {.read =
              [&files](const std::string& path) {
                return files.contains(path) ? std::optional(files.at(path)) : std::nullopt;
              },
          .find =
              [](const std::string& pattern, const auto&) {
                return pattern.ends_with('/') ? std::vector<std::string>{}
                                              : std::vector<std::string>{"a.dat", "b.dat"};
              },
          .variable =
              [](const std::string& name) {
                return name == "HOME" ? std::optional<std::string>("/home/ann") : std::nullopt;
              },
          .environment =
              [] {
                return std::vector<model::Variable>{
                    {"CONDA_PREFIX", "/c"}, {"PATH", "/bin"}, {"PYTHONPATH", "/p"}};
              },
          .will_run = will_run};
}

struct Imported {
  /// Imports `text` as the file "f", and checks that the job survives being stored.
  explicit Imported(const std::string& text, const std::map<std::string, std::string>& files = {},
                    const std::string& file = "f", bool will_run = false) {
    const Import read = read_job_file(text, file, Timestamp{}, context_of(files, will_run));
    job = read.jobs.at(0);
    for (const std::string& note : read.notes) notes += note + "\n";
    EXPECT_NO_THROW(EXPECT_TRUE(formats::job_from_json(formats::job_to_json(job)) == job) << text) << text;
  }

  const model::Task& operator[](const std::string& name) const {
    return job.tasks.at(std::ranges::find(job.tasks, name, &model::Task::name) - job.tasks.begin());
  }

  /// "a b(end)" for a task that waits for the success of a and the end of b.
  std::string after(const std::string& name) const {
    std::string text;
    for (const model::Dependency& each : (*this)[name].after)
      text += (text.empty() ? "" : " ") + each.task + (each.on == model::Dependency::On::end ? "(end)" : "");
    return text;
  }

  model::Job job;
  std::string notes;
};

inline std::string refusal_of(const std::string& text, const std::map<std::string, std::string>& files = {}) {
  try {
    return "accepted, with " + Imported(text, files, "f", true).notes;
  } catch (const InputError& error) {
    return error.what();
  }
}

}  // namespace blomers::foreign
