#include "subagents/software/source.hpp"

#include <sys/inotify.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <tuple>

#include "core/error.hpp"
#include "core/text.hpp"
#include "subagents/kernel/kernel_file.hpp"
#include "subagents/software/package_source.hpp"
#include "subagents/software/parsers.hpp"

namespace blomers::subagents::kernel {
namespace {

reports::Software describe_system(const std::filesystem::path& root) {
  reports::Software software{.system = parse_os_release(read_once(root / "etc/os-release")),
                             .kernel = std::string(trim(read_once(root / "proc/sys/kernel/osrelease"))),
                             .architecture = std::string(trim(read_once(root / "proc/sys/kernel/arch")))};
  if (software.system.empty()) software.system = parse_os_release(read_once(root / "usr/lib/os-release"));
  // Only Linux 6.1 and later have the last of those files.
  utsname names{};
  if (software.architecture.empty() && is_live(open_to_read((root / "proc").c_str())) &&
      ::uname(&names) == 0) {
    software.architecture = names.machine;
  }
  return software;
}

class KernelSoftware final : public Source {
 public:
  explicit KernelSoftware(const SourceOptions& options)
      : root_(options.root),
        program_path_(options.program_path),
        changes_(::inotify_init1(IN_NONBLOCK | IN_CLOEXEC)) {}

  reports::Reading sample(Instant /*now*/) override {
    update_sources();
    reports::Software software = describe_system(root_);
    software.packages = packages_;
    if (!packages_ && error_.empty() && software.system.empty() && software.kernel.empty()) {
      return {.status = reports::Status::absent,
              .error = "there is no package database under " + root_.string()};
    }
    if (error_.empty()) return {std::move(software)};
    return {std::move(software), packages_ ? reports::Status::stale : reports::Status::failed, error_};
  }

  void add_poll_fds(std::vector<pollfd>& poll_fds) override {
    if (changes_) poll_fds.push_back({.fd = changes_.get(), .events = POLLIN});
  }

  Wake on_ready(const pollfd& /*poll_fd*/) override {
    alignas(inotify_event) std::array<char, 4096> events{};
    while (::read(changes_.get(), events.data(), events.size()) > 0) continue;
    // A package manager writes many files beside its database, and so does our own query of rpm.
    return stamps_of(sources_) == stamps_ ? Wake::ignore : Wake::sample;
  }

 private:
  using Stamps = std::vector<std::vector<std::int64_t>>;

  static Stamps stamps_of(const std::vector<PackageSource>& sources) {
    Stamps stamps;
    for (const PackageSource& source : sources) stamps.push_back(source.stamp());
    return stamps;
  }

  void update_sources() {
    std::vector<PackageSource> sources = find_package_sources(root_, program_path_);
    for (const PackageSource& source : sources) {
      ::inotify_add_watch(changes_.get(), source.folder().c_str(),
                          IN_CLOSE_WRITE | IN_MOVE | IN_CREATE | IN_DELETE);
    }
    Stamps stamps = stamps_of(sources);
    const bool changed = sources != sources_ || stamps != stamps_;
    sources_ = std::move(sources);
    stamps_ = std::move(stamps);
    // A program can become executable, or its link's target can go, with no change to its folder.
    const bool has_programs = !sources_.empty() && sources_.back().kind == PackageSource::Kind::programs;
    if (changed || !error_.empty()) {
      read_sources(false);
    } else if (has_programs) {
      read_sources(true);
    }
  }

  /// If a source cannot be read, its previous list is kept.
  void read_sources(bool programs_alone) {
    error_.clear();
    std::vector<reports::Package> packages;
    bool any_known = packages_ && !sources_.empty();
    for (const PackageSource& source : sources_) {
      std::optional<std::vector<reports::Package>> listed;
      try {
        if (!programs_alone || source.kind == PackageSource::Kind::programs) listed = source.list();
      } catch (const Error& error) {
        error_ = error.what();
      }
      any_known |= listed.has_value();
      if (listed && packages.empty()) packages.swap(*listed);
      if (listed) std::ranges::move(*listed, std::back_inserter(packages));
      if (listed || !packages_) continue;
      std::ranges::copy_if(*packages_, std::back_inserter(packages), [&](const reports::Package& package) {
        return package.origin == source.origin();
      });
    }
    if (any_known) return publish(std::move(packages));
    packages_.reset();
  }

  /// A package that is installed for several architectures is listed once.
  void publish(std::vector<reports::Package> packages) {
    std::ranges::sort(packages, {},
                      [](const reports::Package& p) { return std::tie(p.name, p.origin, p.version); });
    packages.erase(std::unique(packages.begin(), packages.end()), packages.end());
    if (packages_ && *packages_ == packages) return;
    packages.shrink_to_fit();
    packages_ = std::make_shared<const std::vector<reports::Package>>(std::move(packages));
  }

  std::filesystem::path root_;
  std::vector<std::filesystem::path> program_path_;
  FileDescriptor changes_;
  std::vector<PackageSource> sources_;
  Stamps stamps_;
  std::shared_ptr<const std::vector<reports::Package>> packages_;
  std::string error_;
};

}  // namespace
}  // namespace blomers::subagents::kernel

std::unique_ptr<blomers::subagents::Source> blomers::subagents::make_software_source(
    const SourceOptions& options) {
  return std::make_unique<kernel::KernelSoftware>(options);
}
