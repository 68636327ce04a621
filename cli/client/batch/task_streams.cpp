#include "cli/client/batch/task_streams.hpp"

#include <fmt/core.h>

#include "core/process/shell_words.hpp"
#include "core/process/system.hpp"

namespace blomers::cli {

TaskStreams::TaskStreams() : folder_("/tmp/blomers-shell-" + random_token()) {}

std::string TaskStreams::task_command(const std::string& command,
                                      const std::optional<WindowSize>& terminal) const {
  const std::string join = fmt::format(R"(rm {0}/join; trap 'rm -rf {0}' EXIT; trap exit HUP PIPE TERM
exec 3<&0
cat <&3 >{0}/in 2>/dev/null & input=$!
cat <{0}/err >&2 & errors=$!
cat <{0}/out; wait $errors; kill $input 2>/dev/null; exit 0
)",
                                       folder_);
  const std::string text = fmt::format(
      R"((umask 077; mkdir {0} && cd {0} && mkfifo in out err && printf %s {1} >new && mv new join) || exit 126
( (sleep 120; [ ! -e {0}/join ] || {{ rm -rf {0}; kill $$; }}) >/dev/null 2>&1 &)
exec <{0}/in >{0}/out 2>{0}/err
)",
      folder_, quoted_word(join));
  if (!terminal) return text + command;
  // script(1) hands its command to $SHELL.
  const std::string inner = fmt::format("SHELL=$BLOMERS_SHELL; tty >{}/tty; stty rows {} cols {}\n{}",
                                        folder_, terminal->rows, terminal->columns, command);
  return fmt::format(
      R"({}export BLOMERS_SHELL="${{SHELL:-/bin/sh}}" SHELL=/bin/sh; exec script -qefc {} /dev/null)", text,
      quoted_word(inner));
}

std::string TaskStreams::join_command() const {
  return fmt::format(
      "sh -c 'n=0; until [ -O {0} ] && [ -O {0}/join ]; do n=$((n + 1)); [ $n -lt 2400 ] || exit 1; sleep "
      "0.05; done; exec sh {0}/join'",
      folder_);
}

std::string TaskStreams::resize_command(WindowSize size) const {
  return fmt::format("sh -c 'read -r tty <{}/tty && stty rows {} cols {} <$tty'", folder_, size.rows,
                     size.columns);
}

}  // namespace blomers::cli
