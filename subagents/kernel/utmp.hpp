// Parses /run/utmp, the list of logins.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace blomers::subagents::kernel {

struct UtmpLogin {
  std::string user;
  std::string line;  ///< a terminal such as "pts/3", or a display such as ":0"
  int pid = 0;
};

std::vector<UtmpLogin> parse_utmp(std::string_view records);

}  // namespace blomers::subagents::kernel
