#include "planner/model/variables/login_variables.hpp"

#include <algorithm>

#include "core/text.hpp"

namespace blomers::model {
namespace {

/// `patterns` are names, separated by spaces. One that ends in "*" is a prefix.
bool matches_any(std::string_view name, std::string_view patterns) {
  return std::ranges::any_of(split(patterns), [name](std::string_view pattern) {
    return pattern.ends_with('*') ? name.starts_with(pattern.substr(0, pattern.size() - 1)) : name == pattern;
  });
}

}  // namespace

// The Python client has its own copy of these two lists, in cli/python/blomers/client.py.

bool belongs_to_login(std::string_view name) {
  return matches_any(
      name,
      "HOME USER LOGNAME SHELL MAIL HOST HOSTNAME TMPDIR XDG_RUNTIME_DIR DBUS_* SSH_* KRB5CCNAME "
      "GPG_AGENT_INFO DISPLAY WAYLAND_DISPLAY XAUTHORITY SLURM_* SLURMD_* "
      "CUDA_VISIBLE_DEVICES ROCR_VISIBLE_DEVICES HIP_VISIBLE_DEVICES GPU_DEVICE_ORDINAL ZE_AFFINITY_MASK");
}

bool stays_behind(std::string_view name) {
  if (name == "BLOMERS_SERVER") return false;
  return belongs_to_login(name) ||
         matches_any(name,
                     "_ PWD OLDPWD SHLVL BLOMERS_* _BLOMERS_* XDG_SESSION_* XDG_SEAT* XDG_VTNR "
                     "SESSION_MANAGER SUDO_* TMUX "
                     "TMUX_PANE STY WINDOW WINDOWID GPG_TTY COLUMNS LINES INVOCATION_ID JOURNAL_STREAM "
                     "NOTIFY_SOCKET SYSTEMD_EXEC_PID");
}

}  // namespace blomers::model
