#include "tests/system/dispatch/test_pool.hpp"

#include <fcntl.h>
#include <sys/file.h>

#include "core/error.hpp"
#include "core/json.hpp"
#include "core/text.hpp"

namespace blomers::test {
namespace {

Words operator+(Words first, const Words& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

}  // namespace

Words UserFolder::command_line(const Words& words) const {
  const Words settings{"env",
                       "--chdir",
                       folder_.path(),
                       "BLOMERS_SERVER=",
                       "BLOMERS_TOKEN=",
                       "XDG_STATE_HOME=" + folder_ / "state",
                       "XDG_CONFIG_HOME=" + folder_ / "config"};
  return prefix_ + settings + Words{program_path("blomers")} + options_ + words;
}

std::string UserFolder::write_job(const std::string& tasks, const std::string& fields) const {
  folder_.write("job.xml", "<job " + fields + ">" + tasks + "</job>");
  return "job.xml";
}

Words UserFolder::lines(const std::string& file) const {
  if (!std::filesystem::exists(folder_ / file)) return {};
  const std::string text = folder_.read(file);
  const std::vector<std::string_view> pieces = split(text, "\n");
  return {pieces.begin(), pieces.end()};
}

bool UserFolder::appears(const std::string& file) const {
  return eventually([&] { return std::filesystem::exists(folder_ / file); });
}

bool UserFolder::is_locked(const std::string& file) const {
  const FileDescriptor probe(::open((folder_ / file).c_str(), O_RDONLY | O_CLOEXEC));
  return probe && ::flock(probe.get(), LOCK_EX | LOCK_NB) != 0;
}

TestPool::TestPool(const std::string& engine, const Words& scheduler_flags)
    : engine_(engine.substr(0, engine.find('_'))),
      scheduler_(Words{"--agent", first_.address(), "--agent", second_.address(), "--threads", "1"} +
                 scheduler_flags) {
  options_ = {"--server", scheduler_.socket()};
  const std::string script = source_path("tests/support/engines/");
  const std::string program = engine.ends_with("_shell") ? "BLOMERS_PROGRAM=false" : "BLOMERS_PROGRAM=";
  if (engine_ == "ssh") {
    engine_folder_.write("login", "export " + program + '\n');
    for (const char* node : {"n1", "n2"})
      daemons_.emplace_back(Words{script + "sshd", engine_folder_.path(), node, std::to_string(free_port())})
          .await_log("listening on ");
  } else if (engine_ == "slurm") {
    daemons_.emplace_back(Words{script + "slurm", engine_folder_.path(), "2", "2"})
        .await_log("Slurm is ready");
    prefix_ = {engine_folder_ / "enter", "env", program};
  } else if (engine_ == "drmaa") {
    daemons_.emplace_back(Words{script + "gridengine", engine_folder_.path()})
        .await_log("Grid Engine is ready");
    prefix_ = {engine_folder_ / "enter"};
  }
  if (!scheduler_.node_becomes("n1", "ok") || !scheduler_.node_becomes("n2", "ok"))
    throw Error("the nodes are not measured");
}

Words TestPool::dispatching(Words words) const {
  return command_line(std::move(words) + Words{"--engine", engine_, "--ssh-config",
                                               engine_folder_ / "ssh_config", "--lost-after", "1s"});
}

std::filesystem::path TestPool::node_spool() const {
  return engine_ == "ssh" ? engine_folder_ / "remote/blomers/nodes/n1" : folder() / "state/blomers/tasks";
}

Json TestPool::job(const std::string& name) const {
  return scheduler_.call("jobs.get", {{"job", name}});
}

Words TestPool::outcomes(const std::string& name) const {
  const Json found = job(name);
  Words outcomes;
  for (const Json& attempt : found.at("attempts")) outcomes.push_back(attempt.at("outcome"));
  return outcomes;
}

}  // namespace blomers::test
