#include "dispatch/engines/ssh/remote_spool.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cmath>
#include <sstream>

#include "core/error.hpp"
#include "core/file.hpp"
#include "dispatch/engines/spawn.hpp"
#include "dispatch/supervisor/shell/script.hpp"

namespace blomers::dispatch {
namespace {

/// Prints "STATE KIB PATH" for each old folder, with the numbers of OldFolder::State.
constexpr std::string_view clean_script = R"sh(
unfinished() {
  for claim in "$1"/*.claim; do [ ! -e "$claim" ] || [ -e "${claim%.claim}.end" ] || return 0; done
  awk '{ last[$1] = $5 } END { for (name in last) if (last[name] == "running") exit 0; exit 1 }' "$1/records" 2>/dev/null
}
for job in "$spool"/[0-9]*-*; do
  [ -d "$job" ] || continue
  [ "$minutes" = 0 ] || [ -z "$(find "$job" -mmin "-$minutes" | head -n 1)" ] || continue
  state=0
  [ -n "$force" ] || [ -z "$(find "$job/work" ! -type d 2>/dev/null | head -n 1)" ] || state=1
  [ -n "$force" ] || ! unfinished "$job" || state=2
  size=$(du -sk "$job" | cut -f 1)
  [ "$state" != 0 ] || [ -n "$dry_run" ] || rm -rf "$job" || exit
  printf '%s\n' "$state $size $job"
done)sh";

/// Gives its output to `take`, a block at a time. False if it failed.
bool run_on_node(const Route& route, const std::string& script,
                 const std::function<void(std::string_view)>& take) {
  std::array<int, 2> ends{};
  if (::pipe2(ends.data(), O_CLOEXEC) != 0) throw_errno("cannot start ssh");
  const FileDescriptor ours(ends[0]);
  FileDescriptor theirs(ends[1]);
  const pid_t shell = spawn({{"/bin/sh", "-c", route.pipeline(script)}, {-1, theirs.get(), STDERR_FILENO}});
  theirs = {};
  std::string block(1 << 16, '\0');
  for (ssize_t count = 0; (count = ::read(ours.get(), block.data(), block.size())) > 0;)
    take(std::string_view(block).substr(0, count));
  int raw_status = 0;
  return ::waitpid(shell, &raw_status, 0) == shell && raw_status == 0;
}

}  // namespace

std::int64_t copy_remote_log(const Route& route, const std::string& name, std::int64_t offset, int descriptor,
                             const std::function<void()>& before) {
  std::int64_t copied = 0;
  run_on_node(
      route,
      fmt::format("tail -c +{} {}/{} 2>/dev/null || :", offset + 1, route.spool(), single_quoted(name)),
      [&](std::string_view block) {
        if (copied == 0) before();
        write_all(descriptor, block);
        copied += std::ssize(block);
      });
  return copied;
}

std::optional<std::string> end_of_remote_log(const Route& route, const std::string& name, Bytes size) {
  std::string text;
  const std::string script =
      fmt::format("tail -c {} {}/{} 2>/dev/null || :", size.count, route.spool(), single_quoted(name));
  if (!run_on_node(route, script, [&](std::string_view block) { text += block; })) return std::nullopt;
  return text;
}

std::vector<OldFolder> clean_remote_spool(const Route& route, const CleanRules& rules) {
  const std::string script = fmt::format("spool={} minutes={:.0f} force={} dry_run={}{}", route.spool(),
                                         std::ceil(rules.older_than.count() / 60), rules.force ? "yes" : "",
                                         rules.dry_run ? "yes" : "", clean_script);
  std::stringstream output;
  if (!run_on_node(route, script, [&](std::string_view block) { output << block; }))
    throw Error("cannot clean " + route.node);
  std::vector<OldFolder> folders;
  int state = 0;
  std::int64_t kib = 0;
  for (std::string path; std::getline(output >> state >> kib >> std::ws, path) && state >= 0 && state <= 2;)
    folders.push_back({static_cast<OldFolder::State>(state), kibibytes(kib), path});
  return folders;
}

}  // namespace blomers::dispatch
