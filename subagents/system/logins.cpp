#include "subagents/system/logins.hpp"

#include <cerrno>
#include <csignal>
#include <map>

#include "subagents/kernel/fields.hpp"
#include "subagents/kernel/item_name.hpp"
#include "subagents/kernel/kernel_file.hpp"
#include "subagents/kernel/utmp.hpp"

namespace blomers::subagents::kernel {
namespace {

using SessionCounts = std::map<std::string, int>;

SessionCounts utmp_sessions(const std::filesystem::path& file, bool own_machine) {
  SessionCounts counts;
  for (const UtmpLogin& login : parse_utmp(read_once(file))) {
    // A session that was killed leaves its record.
    const bool dead = own_machine && login.pid > 0 && ::kill(login.pid, 0) != 0 && errno == ESRCH;
    if (!dead) ++counts[login.user];
  }
  return counts;
}

SessionCounts logind_sessions(const std::filesystem::path& folder) {
  SessionCounts counts;
  for (const std::string& session : names_in(folder)) {
    if (session.find('.') != std::string::npos) continue;  // a pipe, or a file that is being written
    const std::string text = read_once(folder / session);
    std::map<std::string_view, std::string_view> fields;
    for (std::string_view line : split(text, "\n")) {
      const std::string_view key = take_until(line, '=');
      fields[key] = line;
    }
    if (fields["CLASS"].starts_with("user") && fields["STATE"] != "closing" && !fields["USER"].empty())
      ++counts[std::string(fields["USER"])];
  }
  return counts;
}

}  // namespace

std::optional<std::vector<reports::Login>> read_logins(const std::filesystem::path& root) {
  SessionCounts counts;
  std::error_code ignored;
  if (const std::filesystem::path utmp = root / "run/utmp"; exists(utmp, ignored)) {
    counts = utmp_sessions(utmp, root == "/");
  } else if (const std::filesystem::path sessions = root / "run/systemd/sessions";
             exists(sessions, ignored)) {
    counts = logind_sessions(sessions);
  } else {
    return std::nullopt;
  }
  std::vector<reports::Login> logins;
  logins.reserve(counts.size());
  for (const auto& [user, sessions] : counts) logins.push_back({item_name(user), sessions});
  return logins;
}

}  // namespace blomers::subagents::kernel
