#include "subagents/software/rpm.hpp"

#include "core/error.hpp"
#include "core/system.hpp"
#include "subagents/software/parsers.hpp"

namespace blomers::subagents::kernel {

std::string query_rpm(const std::filesystem::path& folder) {
  // rpm expands macros, which can run commands, in the path, and more than once.
  const std::string database = absolute(folder);
  if (database.find('%') != std::string::npos) throw Error("rpm cannot take the % in the path " + database);
  ProgramResult rpm = run_program("rpm",
                                  {"--dbpath", database, "--nodigest", "--nosignature", "-qa",
                                   "--queryformat", std::string(rpm_query_format)},
                                  Seconds{30}, mebibytes(16));
  if (rpm.status == ProgramResult::Status::not_installed)
    throw Error("cannot run rpm to read " + folder.string() + ": it is not installed");
  if (rpm.status == ProgramResult::Status::failed)
    throw Error("rpm could not list the database in " + folder.string() + "; `rpm -qa` will say why");
  return std::move(rpm.output);
}

}  // namespace blomers::subagents::kernel
