#include "subagents/software/parsers.hpp"
#include "subagents/software/source.hpp"
#include "tests/subagents/kernel/machine.hpp"
#include "tests/support/process.hpp"

namespace blomers::subagents {
namespace {

using Packages = std::vector<reports::Package>;
using SoftwareSource = FakeProcTest<reports::Software, make_software_source>;

constexpr std::string_view dpkg_status =
    "Package: zlib\nStatus: hold ok installed\nVersion: 1:1.2-3\nDescription: x\n Version: 9\n .\n\n"
    "Package: removed\nStatus: deinstall ok config-files\nVersion: 1\n\n"
    "Package: half\nStatus: install reinstreq half-installed\nVersion: 1\n\n"
    "Package: zlib\nStatus: install ok installed\nArchitecture: i386\nVersion: 1:1.2-3\n\n"
    "Package: awk\nVersion: 5\nStatus: install ok triggers-pending";

TEST_F(SoftwareSource, ListsWhatDpkgHasInstalled) {
  EXPECT_EQ(read().status, reports::Status::absent);
  write("var/lib/dpkg/status", dpkg_status);
  write("etc/os-release", "NAME=Other\nPRETTY_NAME=\"Some \\\"Linux\\\" 1\"\n");
  write("proc/sys/kernel/osrelease", "6.1.0\n");
  const reports::Software software = sample();
  EXPECT_EQ(*software.packages, (Packages{{"awk", "5", "dpkg"}, {"zlib", "1:1.2-3", "dpkg"}}));
  EXPECT_EQ(software.system, "Some \"Linux\" 1");
  EXPECT_EQ(software.kernel, "6.1.0");
  EXPECT_EQ(sample().packages, software.packages) << "an unchanged list is shared";
}

TEST_F(SoftwareSource, WakesWhenTheDatabaseIsReplaced) {
  write("var/lib/dpkg/status", dpkg_status);
  sample();
  std::vector<pollfd> poll_fds;
  source->add_poll_fds(poll_fds);
  write("var/lib/dpkg/status-new", "Package: new\nStatus: install ok installed\nVersion: 2\n");
  EXPECT_EQ(source->on_ready(poll_fds.at(0)), Source::Wake::ignore);
  std::filesystem::rename(root / "var/lib/dpkg/status-new", root / "var/lib/dpkg/status");
  ASSERT_EQ(::poll(poll_fds.data(), 1, 0), 1);
  EXPECT_EQ(source->on_ready(poll_fds[0]), Source::Wake::sample);
  EXPECT_EQ(names_of(*sample().packages), Names{"new"});
}

TEST(DpkgStatusParser, TakesPiecesThatEndAnywhere) {
  kernel::DpkgStatusParser parser;
  for (const char& letter : dpkg_status) parser.take({&letter, 1});
  EXPECT_EQ(names_of(parser.finish()), (Names{"zlib", "zlib", "awk"}));
}

TEST_F(SoftwareSource, ListsARealRpmDatabase) {
  write("tool.spec",
        "Name: tool\nEpoch: 2\nVersion: 1.5\nRelease: 3.el9\nSummary: s\nLicense: MIT\nBuildArch: "
        "noarch\n%description\n%files\n");
  const test::Outcome made = test::run({"sh", "-ec", R"(cd "$0"
      rpmbuild -bb --define "_topdir $0/build" --define "_tmppath $0" --define "_dbpath $0/unused" tool.spec
      rpm --dbpath "$0/var/lib/rpm" --install --justdb --nodeps build/RPMS/noarch/*.rpm)",
                                        root.path()});
  ASSERT_EQ(made.status, 0) << made.errors;
  const Packages expected{{"tool", "2:1.5-3.el9", "rpm"}};
  EXPECT_EQ(*sample().packages, expected);

  write("var/lib/rpm/rpmdb.sqlite", std::string(8192, 'x'));
  const reports::Reading damaged = read();
  EXPECT_EQ(damaged.status, reports::Status::stale);
  EXPECT_EQ(*std::get<reports::Software>(damaged.values).packages, expected);
}

TEST_F(SoftwareSource, FindsProgramsWithoutRunningThem) {
  namespace fs = std::filesystem;
  options.program_path = {root / "local/bin", root / "missing"};
  const std::string program = root.write("blender-3.4.1-linux-x64/blender", "#!/bin/sh\nrm -- \"$0\"\n");
  const std::string plain = root.write("local/bin/plain", "");
  fs::permissions(program, fs::perms::owner_all);
  fs::create_symlink(program, root / "local/bin/blender");
  fs::create_symlink("nowhere", root / "local/bin/broken");
  EXPECT_EQ(*sample().packages, (Packages{{"blender", "3.4.1", "path"}}));
  fs::permissions(plain, fs::perms::owner_all);
  EXPECT_EQ(*sample().packages, (Packages{{"blender", "3.4.1", "path"}, {"plain", "", "path"}}));
}

TEST(VersionInPath, ComesFromTheProgramOrItsOwnFolder) {
  for (const auto& [path, version] : {std::pair{"/usr/bin/python3.11", "3.11"},
                                      {"/usr/bin/x86_64-linux-gnu-gcc-12", "12"},
                                      {"/apps/gcc/13.2.0/bin/gcc", "13.2.0"},
                                      {"/opt/python-3.11.4/bin/python3.11", "3.11.4"},
                                      {"/usr/bin/sha256sum", ""},
                                      {"/usr/bin/base64", ""},
                                      {"/mnt/disk-1.0/tools/bin/tool", ""}}) {
    EXPECT_EQ(kernel::version_in_path(path), version) << path;
  }
}

}  // namespace
}  // namespace blomers::subagents
