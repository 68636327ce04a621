#include "subagents/kernel/utmp.hpp"

#include <utmp.h>

#include <cstring>

namespace blomers::subagents::kernel {

std::vector<UtmpLogin> parse_utmp(std::string_view records) {
  std::vector<UtmpLogin> logins;
  for (; records.size() >= sizeof(utmp); records.remove_prefix(sizeof(utmp))) {
    utmp record{};
    std::memcpy(&record, records.data(), sizeof record);
    if (record.ut_type != USER_PROCESS || record.ut_user[0] == '\0') continue;
    logins.push_back({std::string(record.ut_user, ::strnlen(record.ut_user, sizeof record.ut_user)),
                      std::string(record.ut_line, ::strnlen(record.ut_line, sizeof record.ut_line)),
                      record.ut_pid});
  }
  return logins;
}

}  // namespace blomers::subagents::kernel
