#include "dispatch/supervisor/shell/script.hpp"

#include <fmt/core.h>

#include <array>
#include <cmath>

namespace blomers::dispatch {
namespace {

constexpr std::string_view supervisor_text =
#include "supervisor.inc"
    ;

std::string hundredths(Seconds span) {
  return std::to_string(std::llround(span.count() * 100));
}

std::string task_script(const orders::Order& order, std::string_view enter) {
  std::string script = fmt::format("echo $$ >\"$1\"\n{} || exit 126\n", enter);
  for (const std::string& entry : orders::environment_of(order))
    script += "export " + shell_word(entry) + '\n';
  return script + "exec /bin/sh -c -- " + shell_word(order.command) + " </dev/null";
}

}  // namespace

std::string shell_word(std::string_view text) {
  std::string word = "'";
  for (const char letter : text)
    word += letter == '\'' ? std::string_view("'\\''") : std::string_view(&letter, 1);
  return word + "'";
}

std::string shell_words(const std::vector<std::string>& words) {
  std::string line;
  for (const std::string& word : words) line += (line.empty() ? "" : " ") + shell_word(word);
  return line;
}

std::string supervisor_script(const orders::Order& order, SupervisorMode mode, std::string_view spool,
                              std::string_view enter) {
  constexpr std::array mode_names{"start", "probe", "batch"};
  const model::Execution& rules = order.execution;
  return fmt::format(
      "#!/bin/sh\ntag={}\nstem={}/$tag mode={} signal={} grace={} age={} time_limit={} "
      "memory_limit={}\nscript={}\n{}",
      shell_word(order.stem()), spool, mode_names[static_cast<std::size_t>(mode)], shell_word(rules.signal),
      hundredths(rules.grace), hundredths(order.age), rules.time_limit ? hundredths(*rules.time_limit) : "",
      rules.memory_limit ? std::to_string(rules.memory_limit->count / 1024) : "",
      shell_word(task_script(order, enter)), supervisor_text);
}

}  // namespace blomers::dispatch
