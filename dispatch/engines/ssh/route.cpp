#include "dispatch/engines/ssh/route.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "core/error.hpp"
#include "core/text.hpp"
#include "dispatch/engines/host_name.hpp"
#include "dispatch/supervisor/shell/script.hpp"

namespace blomers::dispatch {

std::vector<std::string> Route::command_line(const std::string& command, bool master) const {
  if (!is_host_name(node)) {
    throw Error(in_quotes(node) + " is not a host name, so ssh cannot reach it");
  }
  std::vector<std::string> words{"ssh",
                                 "-T",
                                 "-oBatchMode=yes",
                                 "-oStrictHostKeyChecking=yes",
                                 "-oConnectTimeout=10",
                                 "-oServerAliveInterval=10",
                                 "-oClearAllForwardings=yes",
                                 "-oRemoteCommand=none"};
  if (!config.empty()) words.insert(words.end(), {"-F", config});
  if (!control.empty())
    words.insert(words.end(), {"-S", control, "-oControlPersist=no",
                               master ? "-oControlMaster=yes" : "-oControlMaster=no"});
  words.insert(words.end(), {"--", node, command});
  return words;
}

bool is_refusal(std::string_view errors) {
  return std::ranges::any_of(
      std::array{"Host key verification failed", "Permission denied (", "is not a host name"},
      [&](const char* words) { return errors.find(words) != std::string_view::npos; });
}

std::string Route::pipeline(const std::string& script) const {
  constexpr std::string_view mark = "blomers-output-follows";
  return fmt::format(R"(printf '%s\n' {0} | {{ {1} || kill $$; }} | )"
                     R"({{ while IFS= read -r line && [ "$line" != {2} ]; do :; done; cat; }})",
                     single_quoted(fmt::format("echo; echo {}\n{}", mark, script)),
                     shell_words(command_line("sh")), mark);
}

std::string Route::spool() const {
  return R"("${XDG_STATE_HOME:-$HOME/.local/state}"/blomers/nodes/)" + single_quoted(node);
}

std::string Route::work_folder(const std::string& job_folder) const {
  return spool() + '/' + single_quoted(job_folder) + "/work";
}

}  // namespace blomers::dispatch
