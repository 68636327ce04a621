#include <gmock/gmock.h>

#include "core/text.hpp"
#include "subagents/devices/poller.hpp"

namespace blomers::snmp {
namespace {

using reports::Resource;
using reports::Status;
using testing::ElementsAre;

Oid arcs_of(std::string_view text) {
  Oid name = text.starts_with("ucd") ? ucd_oid({}) : mib2_oid({});
  for (const std::string_view arc : split(text, "ucd.")) name.push_back(*parse_number<std::uint32_t>(arc));
  return name;
}

/// A name is under mib-2, or under ucdavis if it starts with "ucd".
using Cells = std::vector<std::pair<std::string, Value>>;

Value integer(std::int32_t number) {
  return {Type::integer, static_cast<std::uint32_t>(number)};
}
Value counter32(std::uint64_t number) {
  return {Type::counter32, number & 0xffff'ffff};
}
Value counter64(std::uint64_t number) {
  return {Type::counter64, number};
}
Value ticks(std::uint64_t number) {
  return {Type::ticks, number & 0xffff'ffff};
}
Value octets(std::string text) {
  return {.type = Type::octets, .text = std::move(text)};
}

Cells operator+(Cells a, const Cells& b) {
  a.insert(a.end(), b.begin(), b.end());
  return a;
}

Cells area(int index, std::uint32_t type, std::string name, int unit, int size, int used) {
  const std::string row = "." + std::to_string(index);
  return {{"25.2.3.1.2" + row, {.type = Type::oid, .oid = mib2_oid({25, 2, 1, type})}},
          {"25.2.3.1.3" + row, octets(std::move(name))},
          {"25.2.3.1.4" + row, integer(unit)},
          {"25.2.3.1.5" + row, integer(size)},
          {"25.2.3.1.6" + row, integer(used)}};
}

/// Gives a source only what its query asks for, as a device would.
class Polled {
 public:
  explicit Polled(Resource resource) : source(make_device_source(resource)) {}

  reports::Reading read(const Cells& cells, double second = 0) const {
    const Query query = source->query();
    Answers answers;
    for (const auto& [text, value] : cells) {
      const Oid name = arcs_of(text);
      const auto holds = [&](const Oid& column) { return is_within(name, column); };
      if (std::ranges::count(query.instances, name) > 0 || std::ranges::any_of(query.columns, holds)) {
        answers.add({name, value});
      }
    }
    return source->read(answers, Instant{Seconds{second}});
  }

  template <class Kind>
  Kind values(const Cells& cells, double second = 0) const {
    return std::get<Kind>(read(cells, second).values);
  }

  std::unique_ptr<DeviceSource> source;
};

TEST(DeviceSources, CallAMissingMibAbsent) {
  for (const Resource resource : reports::standard_resources) {
    const reports::Reading reading = Polled(resource).read({{"1.3.0", ticks(5)}});
    EXPECT_EQ(reading.status, Status::absent);
    EXPECT_THAT(reading.error, testing::HasSubstr("hides it"));
  }
}

Cells cpu_ticks(std::uint64_t user, std::uint64_t idle, std::uint64_t uptime = 100'000) {
  return {{"25.1.1.0", ticks(uptime)},      {"25.3.3.1.1.7", {Type::oid}},
          {"25.3.3.1.1.9", {Type::oid}},    {"ucd.11.50.0", counter32(user)},
          {"ucd.11.53.0", counter32(idle)}, {"ucd.11.65.0", counter32(user)}};
}

TEST(CpuDeviceSource, StartsWithTheDevicesOwnMeans) {
  const auto cpu = Polled(Resource::cpu)
                       .values<reports::Cpu>({{"25.3.3.1.2.4", integer(10)},
                                              {"25.3.3.1.2.8", integer(50)},
                                              {"25.3.3.1.2.9", integer(-1)},
                                              {"25.3.2.1.3.4", octets("Fast 9")},
                                              {"ucd.10.1.5.2", integer(125)}});
  EXPECT_EQ(cpu.count, 3);
  EXPECT_DOUBLE_EQ(*cpu.used, 0.3);
  EXPECT_EQ(cpu.model, "Fast 9");
  EXPECT_EQ(cpu.load5, 1.25);
  EXPECT_FALSE(cpu.load1 || cpu.processors[2].used);
}

TEST(CpuDeviceSource, FollowsTicksThroughACacheAWrapAndAReboot) {
  const Polled device(Resource::cpu);
  const std::uint64_t idle = 0xffff'ff00;
  EXPECT_EQ(device.values<reports::Cpu>(cpu_ticks(5000, idle), 0).count, 2);
  EXPECT_TRUE(device.source->warming_up());
  EXPECT_EQ(device.values<reports::Cpu>(cpu_ticks(5250, idle + 750), 5).used, 0.25);
  EXPECT_EQ(device.values<reports::Cpu>(cpu_ticks(5250, idle + 750), 6).used, 0.25);
  EXPECT_EQ(device.values<reports::Cpu>(cpu_ticks(5250, idle + 750), 60).used, std::nullopt);
  EXPECT_EQ(device.values<reports::Cpu>(cpu_ticks(6000, 9000, 500), 120).used, std::nullopt);
}

TEST(CpuDeviceSource, CountsTheKernelTimeOfBsdOnce) {
  const auto after = [](std::uint64_t n) {
    return cpu_ticks(0, 700 * n) + Cells{{"ucd.11.52.0", counter32(300 * n)},
                                         {"ucd.11.55.0", counter32(200 * n)},
                                         {"ucd.11.56.0", counter32(100 * n)}};
  };
  const Polled device(Resource::cpu);
  device.read(after(1), 0);
  EXPECT_EQ(device.values<reports::Cpu>(after(2), 5).used, 0.3);
}

TEST(MemoryDeviceSource, FindsWhatIsReallyAvailable) {
  const Cells ucd{{"25.2.2.0", integer(1000)}, {"ucd.4.6.0", integer(100)}, {"ucd.4.14.0", integer(20)}};
  const std::vector<std::tuple<const char*, Cells, std::int64_t, std::int64_t>> cases{
      {"caches are free", ucd + Cells{{"ucd.4.15.0", integer(300)}}, 1000, 420},
      {"the kernel's estimate", ucd + Cells{{"ucd.4.27.0", counter64(350)}}, 1000, 350},
      {"an impossible cache", ucd + Cells{{"ucd.4.15.0", integer(90'000)}}, 1000, 120},
      {"caches counted already", ucd + Cells{{"ucd.4.15.0", integer(950)}}, 1000, 100},
      {"rows that overlap", area(1, 2, "Real", 4096, 50, 40) + area(2, 2, "Physical", 4096, 200, 150), 800,
       200},
      {"the host MIB alone", area(1, 2, "RAM", 1024, 900, 800) + area(7, 1, "Cached memory", 1024, 50, 50),
       900, 150},
      {"3 TiB", {{"25.2.2.0", integer(-(1 << 30))}, {"ucd.4.6.0", integer(7)}}, 3LL << 30, 7}};
  for (const auto& [title, cells, total, available] : cases) {
    const auto memory = Polled(Resource::memory).values<reports::Memory>(cells);
    EXPECT_EQ(memory.total, kibibytes(total)) << title;
    EXPECT_EQ(memory.available, kibibytes(available)) << title;
  }
}

TEST(StorageDeviceSource, ReadsHugeVolumesAndDriveLetters) {
  const Cells cells = area(1, 4, "E:\\ Label:Work  Serial Number 77aa", 4096, -2, 10) +
                      area(2, 7, "F:\\", 2048, 9, 9) + area(3, 4, "/wrapped", 512, 100, 900) +
                      area(4, 4, "/proc", 4096, 0, 0) + area(5, 4, "/my data", 1024, 5, 1) +
                      area(6, 4, "/wrapped", 512, 8, 8) +
                      Cells{{"ucd.9.1.2.1", octets("/my data")},
                            {"ucd.9.1.11.1", integer(5)},
                            {"ucd.9.1.12.1", integer(8)},
                            {"ucd.9.1.13.1", integer(3)},
                            {"ucd.9.1.14.1", integer(0)}};
  const auto found = Polled(Resource::storage).values<reports::Storage>(cells).file_systems;
  ASSERT_EQ(found.size(), 4U);
  EXPECT_EQ(found[0].name, "E:\\");
  EXPECT_EQ(found[0].total, Bytes{((1LL << 32) - 2) * 4096});
  EXPECT_EQ(found[0].available, Bytes{((1LL << 32) - 12) * 4096});
  EXPECT_FALSE(found[1].available || found[1].used);
  EXPECT_EQ(found[2].total, kibibytes((8LL << 32) + 5));
  EXPECT_EQ(found[2].available, kibibytes(3));
  EXPECT_EQ(found[3].name, "/wrapped#6");
}

Cells port(int index, std::string name, const Value& received, int speed = 0) {
  const std::string row = "." + std::to_string(index);
  return {{"2.2.1.2" + row, octets(std::move(name))},
          {"2.2.1.5" + row, integer(speed)},
          {(received.type == Type::counter64 ? "31.1.1.1.6" : "2.2.1.10") + row, received}};
}

Cells uptimes(std::uint64_t host, std::uint64_t agent) {
  return {{"25.1.1.0", ticks(host)}, {"1.3.0", ticks(agent)}};
}

TEST(NetworkDeviceSource, GivesARateOnlyIfItIsRight) {
  const std::uint64_t top = 1ULL << 32;
  const Cells up = uptimes(900'000, 800'000);
  const Cells later = uptimes(901'000, 801'000);
  const Cells low = port(2, "eth0", counter32(1000));
  const Cells high = port(2, "eth0", counter32(6000));
  const std::vector<std::tuple<const char*, Cells, Cells, std::optional<double>>> cases{
      {"plain", up + low, later + high, 500},
      {"32-bit wrap", up + port(2, "eth0", counter32(top - 1000)), later + port(2, "eth0", counter32(4000)),
       500},
      {"64-bit wrap", up + port(2, "eth0", counter64(-1000)), later + port(2, "eth0", counter64(4000)), 500},
      {"snmpd restarts", up + low, uptimes(901'000, 100) + high, 500},
      {"uptime wraps", uptimes(top - 500, top - 500) + low, uptimes(500, 500) + high, 500},
      {"reboot", up + port(2, "eth0", counter32(top - 1000)), uptimes(100, 50) + high, std::nullopt},
      {"renumbered", up + low, later + port(3, "eth0", counter32(6000)), std::nullopt},
      {"index reused", up + low, later + port(2, "eth1", counter32(6000)), std::nullopt},
      {"another width", up + low, later + port(2, "eth0", counter64(5 * top)), std::nullopt}};
  for (const auto& [title, first, second, expected] : cases) {
    const Polled device(Resource::network);
    device.read(first, 0);
    const auto rate = device.values<reports::Network>(second, 10).interfaces.at(0).receive_rate;
    EXPECT_EQ(rate ? std::optional(rate->count) : std::nullopt, expected) << title;
  }
}

TEST(NetworkDeviceSource, ShowsNoZerosOrSpikesFromSnmpdsCache) {
  const Polled device(Resource::network);
  for (int second = 0; second < 60; ++second) {
    const Cells cached = port(1, "eth0", counter64(1000 * (second - second % 3)));
    const auto rate = device.values<reports::Network>(cached, second).interfaces.at(0).receive_rate;
    EXPECT_EQ(rate, second < 9 ? std::nullopt : reports::Throughput(BytesPerSecond{1000})) << second;
  }
}

TEST(NetworkDeviceSource, ReadsNamesAndSpeeds) {
  const Polled device(Resource::network);
  const std::string windows("Carte r\xe9seau\0", 13);
  const auto found = device
                         .values<reports::Network>(
                             port(1, windows, counter32(0), 1'000'000'000) + port(2, windows, counter32(0)) +
                             port(3, "", counter64(0), -1) + Cells{{"31.1.1.1.15.3", integer(40'000)}})
                         .interfaces;
  ASSERT_EQ(found.size(), 3U);
  EXPECT_THAT((std::array{found[0].name, found[1].name, found[2].name}),
              ElementsAre("Carte réseau", "Carte réseau#2", "#3"));
  EXPECT_EQ(found[1].speed, std::nullopt);
  EXPECT_EQ(found[2].speed, BytesPerSecond{5e9});
  EXPECT_LT(device.source->longest_wait(), Seconds{34}) << "32 bits wrap in 34 s at 1 Gbit/s";
}

TEST(SoftwareDeviceSource, SplitsEachSystemsNames) {
  using Names = std::vector<std::string>;
  const std::vector<std::pair<Names, Names>> cases{
      {{"g++_4:12.1-3_amd64", "lib2-3_1.0_all"}, {"g++|4:12.1-3|dpkg", "lib2-3|1.0|dpkg"}},
      {{"jdk-1.8-devel-1.8.0-2.el8_1.x86_64", "mod_x-2-1.el8"},
       {"jdk-1.8-devel|1.8.0-2.el8_1.x86_64|rpm", "mod_x|2-1.el8|rpm"}},
      {{"font-75dpi-1.0", "vim-9.0_2", "zsh"}, {"font-75dpi|1.0|snmp", "vim|9.0_2|snmp", "zsh||snmp"}},
      {{"Paint 4.2", "Paint 4.2", "Pack 3", "\x93Z\x94"},
       {"Pack 3||snmp", "Paint|4.2|snmp", "Paint|4.2|snmp", "“Z”||snmp"}}};
  for (const auto& [names, expected] : cases) {
    Cells cells{{"1.1.0", octets("Linux box 6.1.0-9 #1 SMP today aarch64")}};
    for (const std::string& name : names)
      cells.emplace_back("25.6.3.1.2." + std::to_string(cells.size()), octets(name));
    const Polled device(Resource::software);
    const auto software = device.values<reports::Software>(cells);
    Names found;
    for (const reports::Package& p : *software.packages)
      found.push_back(p.name + "|" + p.version + "|" + p.origin);
    EXPECT_EQ(found, expected);
    EXPECT_EQ(software.architecture, "aarch64");
    EXPECT_EQ(device.values<reports::Software>(cells).packages, software.packages)
        << "an unchanged list is shared";
  }
}

}  // namespace
}  // namespace blomers::snmp
