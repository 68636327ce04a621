#include "dispatch/supervisor/shell/script.hpp"

#include <fmt/core.h>

#include <cctype>
#include <cmath>
#include <filesystem>

#include "core/process/system.hpp"
#include "dispatch/supervisor/tasks/thread_variables.hpp"

namespace blomers::dispatch {
namespace {

constexpr std::string_view supervisor_text =
#include "supervisor.inc"
    ;

/// As `begin_yielding`, with whichever of these tools the node has. The kernel refuses a change of a
/// session's priority within 0.1 s of the last.
constexpr std::string_view yielding_script = R"({
  for _ in 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20; do
    [ -w /proc/self/autogroup ] && ! echo 19 >/proc/self/autogroup && sleep 0.1 || break
  done
  echo 1000 >/proc/self/oom_score_adj
  ionice -c 3 -p $$
  renice -n 19 -p $$
  chrt --idle -p 0 $$
} >/dev/null 2>&1
)";

std::string hundredths(Seconds span) {
  return std::to_string(std::llround(span.count() * 100));
}

/// Sets $spool, and sets $program if the node has a blomers that can supervise. $BLOMERS_PROGRAM names it.
/// Else it is in the PATH, or where ours is, as in a shared home; there only the user's own file is trusted.
std::string find_program(std::string_view spool) {
  std::error_code ignored;
  return fmt::format(
      R"(spool={0}; own={1}; program=; [ -O "$own" ] || own=false; )"
      R"(for each in "${{BLOMERS_PROGRAM:-blomers}}" "${{BLOMERS_PROGRAM:-$own}}"; do )"
      R"(if "$each" {2} check "$spool" </dev/null >/dev/null 2>&1; then program=$each; break; fi; done)",
      spool, single_quoted(std::filesystem::read_symlink("/proc/self/exe", ignored).string()),
      supervisor_flag);
}

/// It gets the file for its process ID, and its folder.
std::string task_script(const orders::Order& order) {
  std::string script = "echo $$ 1<>\"$1\"\ncd -- \"$2\" || exit 126\n";
  for (const std::string& entry : orders::environment_of(order))
    script += "export " + single_quoted(entry) + '\n';
  if (!order.execution.script.empty()) {
    script += fmt::format(
        R"(export BLOMERS_SCRIPT="${{1%.pid}}.script"; )"
        R"((umask 077 && printf %s {} >"$BLOMERS_SCRIPT" && command -p chmod 700 "$BLOMERS_SCRIPT") || exit 126)"
        "\n",
        single_quoted(order.execution.script));
  }
  script += thread_variables_script(order.cores);
  if (order.policy.yields) script += yielding_script;
  return script + "exec /bin/sh -c -- " + single_quoted(order.command) + " </dev/null";
}

std::string supervisor_script(const Start& start, std::string_view mode, std::string_view spool) {
  const orders::Order& order = start.order;
  const model::Execution& rules = order.execution;
  std::string script = fmt::format("spool={}\n", spool);
  const auto set = [&](std::string_view name, std::string_view value) {
    script += fmt::format("{}={}\n", name, single_quoted(value));
  };
  set("tag", order.stem());
  set("fingerprint", fingerprint(order));
  set("mode", mode);
  set("known_started", order.started ? "yes" : "");
  set("age", hundredths(order.age));
  set("folder", start.folder);
  set("no_folder", missing_folder_message(order, start.folder));
  set("staged", order.staged ? "yes" : "");
  set("subfolder", rules.directory);
  set("signal", rules.signal);
  set("grace", hundredths(rules.grace));
  set("time_limit", rules.time_limit ? hundredths(*rules.time_limit) : "");
  set("memory_limit", rules.memory_limit ? std::to_string(rules.memory_limit->count / 1024) : "");
  set("output_limit", rules.output_limit ? std::to_string(rules.output_limit->count) : "");
  set("script", task_script(order));
  return script + std::string(supervisor_text);
}

std::string command_for(const Stop& request, std::string_view spool) {
  return fmt::format("(umask 077; stop={}/{}.stop; mkdir -p \"${{stop%/*}}\"; : >\"$stop\")\n", spool,
                     single_quoted(request.stem));
}

std::string command_for(const Start& request, std::string_view spool) {
  const std::string script = supervisor_script(request, request.probe ? "probe" : "start", spool);
  // Through a subshell that ends at once, so that no finished supervisor lingers as a zombie of this shell.
  return (request.order.stop ? command_for(Stop{request.order.stem()}, spool) : "") +
         fmt::format("(printf '%s\\n' {} | sh &)\n", single_quoted(script));
}

std::string command_for(const Release& request, std::string_view spool) {
  if (request.last_use.empty()) return "";
  return fmt::format(
      R"sh((work={}/{}/work; [ "$(cat "$work.last")" = {} ] && rm -rf "$work" "$work.last" &))sh"
      "\n",
      spool, single_quoted(request.job_folder), single_quoted(request.last_use));
}

std::string command_for(const SetEnvironment& /*request*/, std::string_view /*spool*/) {
  return "";  // tasks get that of the shell
}

}  // namespace

std::string shell_words(const std::vector<std::string>& words) {
  std::string line;
  for (const std::string& word : words) line += (line.empty() ? "" : " ") + single_quoted(word);
  return line;
}

std::string shell_pattern(std::string_view pattern) {
  std::string word = "''";
  for (const char letter : pattern) {
    const auto byte = static_cast<unsigned char>(letter);
    const bool bare = std::isalnum(byte) != 0 || byte >= 0x80 ||
                      std::string_view("*?[]!-/._").find(letter) != std::string_view::npos;
    word += bare ? std::string(1, letter) : single_quoted({&letter, 1});
  }
  return word;
}

std::string greeting_script(std::string_view spool) {
  // The first echo ends any line that the login shell has left open.
  return fmt::format(R"({{ echo; {}; [ -z "$program" ] || exec "$program" {} relay "$spool"; )"
                     R"([ -h "$spool/id" ] || (umask 077 && mkdir -p "$spool" && ln -s {} "$spool/id"); )"
                     R"(printf '%s\n' "{}shell $(readlink "$spool/id") $spool"; }})"
                     "\n",
                     find_program(spool), supervisor_flag, random_token(8), ready_prefix);
}

std::string script_for(const Request& request, std::string_view spool) {
  return std::visit([&](const auto& each) { return command_for(each, spool); }, request);
}

std::string batch_script(const orders::Order& order, const Spool& spool) {
  Start start{order, working_folder(order)};
  // The batch system sets the priority and the cgroups of its jobs.
  start.order.policy = {};
  const std::string root = single_quoted(spool.root().string());
  return fmt::format(
      "#!/bin/sh\n{}\n[ -z \"$program\" ] || exec \"$program\" {} batch \"$spool\" <<'END'\n{}\nEND\n{}",
      find_program(root), supervisor_flag, format_request(start), supervisor_script(start, "batch", root));
}

}  // namespace blomers::dispatch
