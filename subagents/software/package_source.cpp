#include "subagents/software/package_source.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <array>

#include "core/error.hpp"
#include "core/process/system.hpp"
#include "subagents/kernel/kernel_file.hpp"
#include "subagents/software/parsers.hpp"

namespace blomers::subagents::kernel {
namespace {

namespace fs = std::filesystem;

std::vector<reports::Package> list_dpkg(const fs::path& status) {
  const FileDescriptor file = open_to_read(status.c_str());
  DpkgStatusParser parser;
  std::array<char, 8192> piece{};
  for (;;) {
    const ssize_t count = file ? ::read(file.get(), piece.data(), piece.size()) : -1;
    if (count < 0) throw_errno("cannot read " + status.string());
    if (count == 0) return parser.finish();
    parser.take({piece.data(), static_cast<std::size_t>(count)});
  }
}

/// Asks the system's own rpm, since only it can read each of its database formats.
std::vector<reports::Package> list_rpm(const fs::path& folder) {
  // rpm expands macros, which can run commands, in the path, and more than once.
  const std::string database = absolute(folder);
  if (database.find('%') != std::string::npos) throw Error("rpm cannot take the % in the path " + database);
  const ProgramResult rpm = run_program("rpm",
                                        {"--dbpath", database, "--nodigest", "--nosignature", "-qa",
                                         "--queryformat", std::string(rpm_query_format)},
                                        Seconds{30}, mebibytes(16));
  if (rpm.status == ProgramResult::Status::not_installed)
    throw Error("cannot run rpm to read " + folder.string() + ": it is not installed");
  if (rpm.status == ProgramResult::Status::failed)
    throw Error("rpm could not list the database in " + folder.string() + "; `rpm -qa` will say why");
  return parse_rpm_listing(rpm.output);
}

std::vector<reports::Package> list_programs(const fs::path& folder) {
  std::error_code failure;
  const fs::directory_iterator entries(folder, failure);
  if (failure) throw Error("cannot list " + folder.string() + ": " + failure.message());
  std::vector<reports::Package> programs;
  for (const fs::directory_entry& entry : entries) {
    const fs::file_status status = entry.status(failure);
    if (!is_regular_file(status) || (status.permissions() & fs::perms{0111}) == fs::perms::none) continue;
    programs.push_back(
        {entry.path().filename(), version_in_path(canonical(entry.path(), failure).native()), "path"});
  }
  return programs;
}

std::optional<fs::path> find_rpm_database(const fs::path& root) {
  std::error_code ignored;
  for (const char* folder : {"usr/lib/sysimage/rpm", "var/lib/rpm"}) {
    if (!is_directory(root / folder, ignored)) continue;
    for (const char* file : {"rpmdb.sqlite", "Packages.db", "Packages"}) {
      if (exists(root / folder / file, ignored)) return root / folder / file;
    }
  }
  return std::nullopt;
}

}  // namespace

std::vector<std::int64_t> PackageSource::stamp() const {
  struct stat status {};
  struct stat journal {};
  ::stat(path.c_str(), &status);
  // Our own queries touch rpm's journal, so only its size tells.
  if (kind == Kind::rpm) ::stat((path.native() + "-wal").c_str(), &journal);
  return {static_cast<std::int64_t>(status.st_ino), status.st_size, status.st_mtim.tv_sec,
          status.st_mtim.tv_nsec, journal.st_size};
}

std::vector<reports::Package> PackageSource::list() const {
  if (kind == Kind::dpkg) return list_dpkg(path);
  if (kind == Kind::rpm) return list_rpm(folder());
  return list_programs(path);
}

std::vector<PackageSource> find_package_sources(const fs::path& root,
                                                const std::vector<fs::path>& program_path) {
  std::vector<PackageSource> found;
  std::error_code ignored;
  if (fs::path status = root / "var/lib/dpkg/status"; exists(status, ignored)) {
    found.push_back({PackageSource::Kind::dpkg, std::move(status)});
  }
  if (std::optional<fs::path> database = find_rpm_database(root))
    found.push_back({PackageSource::Kind::rpm, *database});
  for (const fs::path& folder : program_path) {
    if (is_directory(folder, ignored)) found.push_back({PackageSource::Kind::programs, folder});
  }
  return found;
}

}  // namespace blomers::subagents::kernel
