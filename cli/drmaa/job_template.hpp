// DRMAA's description of a job, and the job of ours that it makes. Its functions throw a Failure.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "cli/client/session.hpp"
#include "planner/model/job.hpp"

namespace blomers::drmaa {

using Words = std::vector<std::string>;

class JobTemplate {
 public:
  static Words names();
  static Words list_names();

  void set(const std::string& name, const std::string& value);
  void set_list(const std::string& name, Words values);
  /// Empty if it is not set.
  std::string get(const std::string& name) const;
  Words get_list(const std::string& name) const;

  /// `index` is that of a bulk job. The job is what "blomers submit" would make of the same options.
  model::Job make_job(cli::Session& session, std::optional<int> index) const;

 private:
  Words options(std::optional<int> index) const;
  Words stream_options(const std::string& directory, std::optional<int> index) const;

  std::map<std::string, std::string> values_;
  std::map<std::string, Words> lists_;
};

}  // namespace blomers::drmaa
