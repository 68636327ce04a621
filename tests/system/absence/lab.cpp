#include "tests/system/absence/lab.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sched.h>
#include <sys/mount.h>
#include <unistd.h>

#include <algorithm>

#include "core/error.hpp"
#include "core/json.hpp"
#include "core/text.hpp"

namespace blomers::test {
namespace {

namespace fs = std::filesystem;

Words operator+(Words first, const Words& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

uid_t uid_of(const std::string& user) {
  return 61001 + static_cast<uid_t>(std::ranges::find(Lab::users, user) - Lab::users.begin());
}

void open_to_all(const fs::path& path) {
  fs::permissions(path, fs::perms::others_read | fs::perms::others_exec, fs::perm_options::add);
}

}  // namespace

bool Accounts::can_be_made() {
  return ::geteuid() == 0 && ::unshare(CLONE_NEWNS) == 0;
}

Accounts::Accounts() {
  if (!can_be_made() || ::mount(nullptr, "/", nullptr, MS_REC | MS_PRIVATE, nullptr) != 0)
    throw_errno("cannot make a mount namespace");
  open_to_all(folder_.path());
  std::string passwd = read_file("/etc/passwd", mebibytes(16));
  for (const std::string& user : Lab::users) {
    const std::string home = folder_ / user;
    passwd.insert(0, fmt::format("{0}:*:{1}:{1}::{2}:/bin/sh\n", user, uid_of(user), home));
    fs::create_directories(home + "/state");
    if (::chown(home.c_str(), uid_of(user), uid_of(user)) != 0) throw_errno("cannot give away " + home);
    mount("none", home + "/state", "tmpfs", 0, "size=16m");
  }
  mount(folder_.write("passwd", passwd), "/etc/passwd", nullptr, MS_BIND, nullptr);
  // The build may lie where others cannot go.
  fs::create_directory(folder_ / "bin");
  mount(fs::path(program_path("blomers")).parent_path(), folder_ / "bin", nullptr, MS_BIND | MS_RDONLY,
        nullptr);
}

void Accounts::mount(const std::string& source, const std::string& target, const char* type,
                     unsigned long flags, const char* options) {
  if (::mount(source.c_str(), target.c_str(), type, flags, options) != 0)
    throw_errno("cannot mount " + target);
  mounts_.push_back(target);
}

Accounts::~Accounts() {
  for (const std::string& target : mounts_) ::umount2(target.c_str(), MNT_DETACH);
}

Lab::Lab(const Words& scheduler_flags)
    : scheduler_(Words{"--agent", first_.address(), "--agent", second_.address(), "--threads", "1"} +
                 scheduler_flags) {
  for (const ScratchFolder* folder : {&first_.folder(), &second_.folder(), &scheduler_.folder()})
    open_to_all(folder->path());
  accounts_.folder().write("login",
                           "export XDG_STATE_HOME=$HOME/state BLOMERS_PROGRAM=" + path("bin/blomers") + '\n');
  for (const char* node : {"n1", "n2"}) {
    daemons_
        .emplace_back(Words{source_path("tests/support/engines/sshd"), accounts_.folder().path(), node,
                            std::to_string(free_port())})
        .await_log("listening on ");
  }
  open_to_all(path("user_key"));
  if (!scheduler_.node_becomes("n1", "ok") || !scheduler_.node_becomes("n2", "ok"))
    throw Error("the nodes are not measured");
}

Words Lab::command_line(const std::string& user, const Words& words) const {
  const std::string id = std::to_string(uid_of(user));
  const std::string home = path(user);
  return Words{"setpriv", "--reuid", id, "--regid", id, "--clear-groups", "--pdeathsig", "keep"} +
         Words{"env",
               "-i",
               "--chdir",
               home,
               "PATH=/usr/bin:/bin",
               "HOME=" + home,
               "XDG_STATE_HOME=" + home + "/state"} +
         Words{path("bin/blomers"), "--server", scheduler_.socket()} + words;
}

Words Lab::dispatching(const std::string& user, Words words) const {
  return command_line(user, std::move(words) + Words{"--engine", user == "ann" ? "local" : "ssh",
                                                     "--ssh-config", path("ssh_config")});
}

std::string Lab::write_job(const std::string& user, const std::string& name, const std::string& tasks,
                           int priority) const {
  accounts_.folder().write(fmt::format("{}/{}.xml", user, name),
                           fmt::format(R"(<job name="{}" priority="{}">{}</job>)", name, priority, tasks));
  return name + ".xml";
}

std::int64_t Lab::submit(const std::string& user, const std::string& name, const std::string& tasks,
                         int priority) const {
  const Outcome outcome = blomers(user, {"submit", "--json", write_job(user, name, tasks, priority)});
  if (outcome.status != 0) throw Error(outcome.errors);
  return parse_json(outcome.output).at("jobs").at(0).at("id");
}

Outcome Lab::use_whole_pool(const std::string& user, int priority) const {
  const std::int64_t id =
      submit(user, "whole", R"(<task name="t" nodes="2" cores="2" estimate="1s" command="true"/>)", priority);
  return run(dispatching(user, {"wait", "--run", std::to_string(id), "--timeout", "60s"}));
}

void Lab::write(const std::string& user, const std::string& file) const {
  accounts_.folder().write(user + '/' + file, "");
}

Words Lab::lines(const std::string& user, const std::string& file) const {
  if (!fs::exists(path(user + '/' + file))) return {};
  const std::string text = accounts_.folder().read(user + '/' + file);
  const std::vector<std::string_view> pieces = split(text, "\n");
  return {pieces.begin(), pieces.end()};
}

void Lab::fill_spool(const std::string& user) const {
  const FileDescriptor file(
      ::open(path(user + "/state/filler").c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600));
  write_all(file.get(), std::string(16 << 20, 'x'));
}

void Lab::empty_spool(const std::string& user) const {
  fs::remove(path(user + "/state/filler"));
}

Json Lab::job(std::int64_t id) const {
  return scheduler_.call("jobs.get", {{"job", id}});
}

void Lab::back_up() {
  const Outcome outcome = scheduler_.blomers({"backup", path("backup")});
  if (outcome.status != 0) throw Error(outcome.errors);
}

void Lab::restore() {
  scheduler_.kill();
  fs::remove_all(scheduler_.state_dir());
  fs::rename(path("backup"), scheduler_.state_dir());
  open_to_all(scheduler_.state_dir());
}

}  // namespace blomers::test
