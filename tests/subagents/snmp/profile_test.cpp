#include <fmt/core.h>
#include <gmock/gmock.h>

#include "core/text.hpp"
#include "subagents/devices/poller.hpp"
#include "tests/support/folder.hpp"

namespace blomers::snmp {
namespace {

using reports::Resource;
using testing::ElementsAre;

/// A device whose objects are written as "9.2.1.58.0=42 9.2.1.3.0=text", under enterprises.
class MakersDevice {
 public:
  MakersDevice(std::string_view object_id, std::string_view objects) : object_id_(private_oid(object_id)) {
    set(objects);
  }

  void set(std::string_view objects) {
    values_.clear();
    for (const std::string_view object : split(objects)) {
      const std::string_view text = object.substr(object.find('=') + 1);
      const auto number = parse_number<std::uint64_t>(text);
      std::string spaced(text);
      std::ranges::replace(spaced, '_', ' ');
      values_[private_oid(object.substr(0, object.find('=')))] =
          number ? Value{Type::counter64, *number} : Value{.type = Type::octets, .text = spaced};
    }
  }

  /// One poll, as the poller makes it.
  reports::Reading poll(ProfileReader& reader, reports::Reading standard = missing_objects("table")) {
    reader.begin(object_id_, standard);
    while (const std::optional<Query> query = reader.query()) {
      Walk walk(*query, {.bulk = false});
      while (const std::optional<Request> request = walk.request()) walk.accept(respond(*request));
      ++walks;
      reader.read(walk.answers());
    }
    return reader.amend(std::move(standard));
  }

  reports::Reading read(Resource resource, std::span<const Profile> own = {},
                        reports::Reading standard = missing_objects("table")) {
    ProfileReader reader(resource, own);
    return poll(reader, std::move(standard));
  }

  /// In percent; -1 if there is no reading.
  double percent(Resource resource, std::span<const Profile> own = {}) {
    const reports::Values values = read(resource, own).values;
    if (const auto* cpu = std::get_if<reports::Cpu>(&values)) return 100 * cpu->used.value();
    if (const auto* memory = std::get_if<reports::Memory>(&values)) return 100 * used_share(*memory).value();
    return -1;
  }

  int walks = 0;

 private:
  static Oid private_oid(std::string_view arcs) {
    Oid name{1, 3, 6, 1, 4, 1};
    for (const std::string_view arc : split(arcs, "."))
      name.push_back(parse_number<std::uint32_t>(arc).value());
    return name;
  }

  Response respond(const Request& request) const {
    Response response;
    for (const Oid& name : request.names) {
      const auto found = request.kind == Request::Kind::get ? values_.find(name) : values_.upper_bound(name);
      response.varbinds.push_back(found != values_.end() ? Varbind{found->first, found->second}
                                                         : Varbind{name, {Type::end_of_view}});
    }
    return response;
  }

  Oid object_id_;
  std::map<Oid, Value> values_;
};

std::vector<Profile> own_profile(const std::string& rules, const std::string& file = "lab.toml") {
  return {parse_profile("object_ids = ['enterprises.32473']\n" + rules, file)};
}

TEST(ShippedProfiles, AreTheFilesOfTheSourceTree) {
  EXPECT_TRUE(shipped_profiles() == read_profiles(test::source_path("mibs/profiles")));
}

TEST(ShippedProfiles, ReadEachMakersMainFamilies) {
  const std::vector<std::tuple<const char*, const char*, const char*, double, double>> cases{
      {"IOS", "9.1.516",
       "9.9.109.1.1.1.1.8.1=12 9.9.48.1.1.1.5.1=300 9.9.48.1.1.1.6.1=700 9.9.48.1.1.1.5.2=90 "
       "9.9.48.1.1.1.6.2=10",
       12, 30},
      {"IOS XR, past 32 bits", "9.1.1709",
       "9.9.109.1.1.1.1.8.2=10 9.9.109.1.1.1.1.8.7=20 9.9.221.1.1.1.1.7.5.1=9 9.9.221.1.1.1.1.8.5.1=1 "
       "9.9.221.1.1.1.1.18.5.1=4000000000 9.9.221.1.1.1.1.20.5.1=12000000000",
       15, 25},
      {"NX-OS", "9.12.3.1.3.1812", "9.9.305.1.1.1.0=6 9.9.109.1.1.1.1.12.1=400 9.9.109.1.1.1.1.13.1=600", 6,
       40},
      {"AireOS", "9.1.1069", "14179.1.1.5.1.0=3 14179.1.1.5.2.0=1000 14179.1.1.5.3.0=450", 3, 55},
      {"small business, not measuring its last minute", "9.6.1.83", "9.6.1.101.1.8.0=101 9.6.1.101.1.9.0=9",
       9, -1},
      {"Junos, with a fan", "2636.1.1.1.2.57",
       "2636.3.1.13.1.8.4.1.0.0=0 2636.3.1.13.1.11.4.1.0.0=0 2636.3.1.13.1.8.9.1.0.0=18 "
       "2636.3.1.13.1.11.9.1.0.0=33",
       18, 33},
      {"FortiGate", "12356.101.1.602", "12356.101.4.1.3.0=4 12356.101.4.1.4.0=61 12356.101.4.1.5.0=2048000",
       4, 61},
      {"FortiManager", "12356.103.1.64", "12356.103.2.1.1.0=7 12356.103.2.1.2.0=200 12356.103.2.1.3.0=800", 7,
       25},
      {"Dell OS9", "6027.1.3.14", "6027.3.10.1.2.9.1.3.1=5 6027.3.10.1.2.9.1.5.1=44", 5, 44},
      {"Dell N-Series", "674.10895.3055",
       "674.10895.5000.2.6132.1.1.1.1.4.9.0=5_Secs_(_8.5%)_60_Secs_(_2%) "
       "674.10895.5000.2.6132.1.1.1.1.4.1.0=100 "
       "674.10895.5000.2.6132.1.1.1.1.4.2.0=400",
       8.5, 75},
      {"ArubaOS-Switch", "11.2.3.7.11.181",
       "11.2.14.11.5.1.9.6.1.0=2 11.2.14.11.5.1.1.2.1.1.1.5.1=500 11.2.14.11.5.1.1.2.1.1.1.6.1=400", 2, 20},
      {"Aruba Instant", "14823.1.2.71",
       "14823.2.3.3.1.2.1.1.7.1.2.3.4.5.6=11 14823.2.3.3.1.2.1.1.8.1.2.3.4.5.6=30 "
       "14823.2.3.3.1.2.1.1.10.1.2.3.4.5.6=120",
       11, 75},
      {"Huawei, with a port", "2011.2.23.1",
       "2011.5.25.31.1.1.1.1.5.3=0 2011.5.25.31.1.1.1.1.7.3=0 2011.5.25.31.1.1.1.1.5.9=14 "
       "2011.5.25.31.1.1.1.1.7.9=52",
       14, 52},
      {"D-Link, with flash", "171.10.137.1.1",
       "171.14.5.1.7.1.5.1.1=17 171.14.5.1.4.1.3.1.1=100 171.14.5.1.4.1.4.1.1=60 171.14.5.1.4.1.3.1.2=900 "
       "171.14.5.1.4.1.4.1.2=9",
       17, 60},
      {"D-Link smart", "171.10.76.20.1", "171.10.76.20.1.100.1.2.0=13 171.10.76.20.1.100.2.2.0=70", 13, 70},
      {"ZyWALL", "890.1.15", "890.1.6.22.1.1.0=1 890.1.6.22.1.2.0=38", 1, 38},
      {"TP-Link stack", "11863.5.9",
       "11863.6.4.1.1.1.1.2.1=10 11863.6.4.1.1.1.1.2.2=30 11863.6.4.1.2.1.1.2.1=41 11863.6.4.1.2.1.1.2.2=47",
       20, 47},
      {"Edgecore family", "259.10.1.45.103",
       "259.10.1.45.1.39.2.1.0=19 259.10.1.45.1.39.3.1.0=200 259.10.1.45.1.39.3.2.0=50", 19, 25},
      {"Edgecore model", "259.6.10.94", "259.6.10.94.1.39.2.1.0=23", 23, -1},
      {"FS, by Centec", "52642.1.99.5800", "52642.1.1.2.11.0=92 52642.1.1.1.5.0=1000 52642.1.1.1.11.0=640", 8,
       36},
      {"airOS", "10002.1",
       "10002.1.1.1.4.2.1.3.2=16 10002.1.1.1.1.1.0=1000 10002.1.1.1.1.2.0=300 10002.1.1.1.1.4.0=200", 16, 50},
      {"another maker", "32473.1", "9.9.109.1.1.1.1.8.1=12", -1, -1}};
  for (const auto& [title, object_id, objects, cpu, memory] : cases) {
    MakersDevice device(object_id, objects);
    EXPECT_NEAR(device.percent(Resource::cpu), cpu, 0.01) << title;
    EXPECT_NEAR(device.percent(Resource::memory), memory, 0.01) << title;
  }
}

TEST(ShippedProfiles, AddTheTrueNasPoolsToItsDatasets) {
  MakersDevice device(
      "8072.3.2.8",
      "50536.1.1.1.1.2.1=tank 50536.1.1.1.1.3.1=131072 50536.1.1.1.1.4.1=1000 50536.1.1.1.1.5.1=250");
  const auto found = std::get<reports::Storage>(
                         device.read(Resource::storage, {}, {reports::Storage{{{.name = "/"}}}}).values)
                         .file_systems;
  ASSERT_EQ(found.size(), 2U);
  EXPECT_EQ(found[1].name, "tank");
  EXPECT_EQ(found[1].total, kibibytes(128'000));
  EXPECT_EQ(found[1].available, kibibytes(96'000));

  // TrueNAS SCALE has a pool's health and counters in these columns.
  device.set("50536.1.1.1.1.2.1=tank 50536.1.1.1.1.3.1=ONLINE 50536.1.1.1.1.4.1=1000 50536.1.1.1.1.5.1=250");
  EXPECT_EQ(device.read(Resource::storage).status, reports::Status::absent);
}

TEST(ProfileReader, ChangesAStandardReadingOnlyIfTheMakersDiffers) {
  const auto own = own_profile("[[memory]]\nused_percent = 'enterprises.32473.1.0'\n");
  const reports::Memory standard{.total = Bytes{1000}, .available = Bytes{600}, .swap_total = Bytes{7}};
  const auto memory_if = [&](const char* objects) {
    return std::get<reports::Memory>(
        MakersDevice("32473", objects).read(Resource::memory, own, {standard}).values);
  };
  EXPECT_EQ(memory_if("32473.1.0=41").available, Bytes{600});
  EXPECT_EQ(memory_if("32473.1.0=101").available, Bytes{600});
  EXPECT_EQ(memory_if("32473.1.0=10").available, Bytes{900});
  EXPECT_EQ(memory_if("32473.1.0=10").swap_total, Bytes{7});
}

TEST(ProfileReader, InventsNoSizeAndNoCount) {
  MakersDevice device("11863.5", "11863.6.4.1.1.1.1.2.1=10 11863.6.4.1.2.1.1.2.1=41");
  EXPECT_EQ(std::get<reports::Cpu>(device.read(Resource::cpu).values).count, std::nullopt);
  EXPECT_EQ(std::get<reports::Memory>(device.read(Resource::memory).values).total, std::nullopt);
}

TEST(ProfileReader, AsksNothingForAFallbackThatIsNotNeeded) {
  MakersDevice device("8072.3.2.10", "10002.1.1.1.4.2.1.3.2=16");
  EXPECT_EQ(std::get<reports::Cpu>(device.read(Resource::cpu, {}, {reports::Cpu{.used = 0.5}}).values).used,
            0.5);
  EXPECT_EQ(device.walks, 0);
}

TEST(ProfileReader, RemembersTheRuleThatWorksAndFindsABetterOneLater) {
  const auto own = own_profile(
      "[[cpu]]\nused_percent = 'enterprises.32473.1.0'\n[[cpu]]\nidle_percent = 'enterprises.32473.2.0'\n");
  MakersDevice device("32473", "32473.2.0=75");
  ProfileReader reader(Resource::cpu, own);
  const auto used = [&] { return std::get<reports::Cpu>(device.poll(reader).values).used; };
  EXPECT_EQ(used(), 0.25);
  device.walks = 0;
  EXPECT_EQ(used(), 0.25);
  EXPECT_EQ(device.walks, 1);

  device.set("");
  EXPECT_EQ(device.poll(reader).status, reports::Status::absent);
  device.set("32473.2.0=75");
  EXPECT_EQ(used(), 0.25);

  device.set("32473.1.0=50 32473.2.0=75");
  for (int poll = 0; poll < 10; ++poll) used();
  EXPECT_EQ(used(), 0.5);
}

TEST(OwnProfiles, ComeFirstAndReplaceAShippedOneOfTheirName) {
  MakersDevice device("9.1.1", "9.2.1.58.0=10 9.77.0=200");
  const std::vector added{parse_profile(
      "object_ids = '1.3.6.1.4.1.9'\n[[cpu]]\nused_percent = '.1.3.6.1.4.1.9.77.0'\nscale = 0.1", "a.toml")};
  EXPECT_NEAR(device.percent(Resource::cpu, added), 20, 1e-9);
  EXPECT_EQ(device.percent(Resource::cpu, std::vector{parse_profile("", "cisco.toml")}), -1);
}

TEST(OwnProfiles, MayNameACellAndItsColumn) {
  const auto own = own_profile(
      "[[storage]]\nunder = '{model}.5'\nused = '.2'\ntotal = '.2.9'\nunit = '4 KiB'\nlabel = 'bank'\n");
  const auto found = std::get<reports::Storage>(
                         MakersDevice("32473.8", "32473.8.5.2.1=10 32473.8.5.2.9=40 32473.8.5.2.11=50")
                             .read(Resource::storage, own)
                             .values)
                         .file_systems;
  ASSERT_EQ(found.size(), 2U) << "the row that uses more than the total is left out";
  EXPECT_THAT((std::array{found[0].name, found[1].name}), ElementsAre("bank", "bank#2"));
  EXPECT_EQ(found[0].available, kibibytes(120));
}

TEST(OwnProfiles, AreRefusedWithTheLineAndTheCause) {
  const std::vector<std::pair<const char*, const char*>> cases{
      {"[[cpu]]\nused_percent = 'CISCO-PROCESS-MIB::cpmCPUTotal5min'", "3: used_percent: .* is not an OID"},
      {"[[cpu]]\nused_percent = 'enterprises.9..1'", "3: .* is not an OID"},
      {"[[cpu]]\nused_percent = 'enterprises.4294967296'", "3: .* is not an OID"},
      {"[[cpu]]\nunder = 'enterprises.9'\nused_percent = 1.10", "4: .* is not an OID"},
      {"[[cpu]]\nused_percent = '.8'", "3: .* only the end of an OID"},
      {"[[cpu]]\nused_precent = 'enterprises.9'", "3: .*did you mean \"used_percent\""},
      {"[[cpu]]\nscale = 2", "2: .*needs used_percent or idle_percent"},
      {"[[memory]]\ntotal = 'enterprises.9'", "2: .*two of total, used and free"},
      {"[[storage]]\nused_percent = 'enterprises.9'", "2: .*total with used_percent"},
      {"[[memory]]\nunit = 'pages'", "3: unit: "},
      {"[[fans]]", "2: .*no kind of rule"},
      {"[cpu]\nused_percent = 'enterprises.9'", "3: a rule starts with two brackets"}};
  for (const auto& [rules, cause] : cases) {
    EXPECT_THAT(
        [text = rules] { own_profile(text); },
        testing::ThrowsMessage<InputError>(testing::ContainsRegex(fmt::format("^lab.toml:{}", cause))))
        << rules;
  }
  EXPECT_THAT([] { parse_profile("[[cpu]]\nused_percent = 'enterprises.9'", "a.toml"); },
              testing::ThrowsMessage<InputError>(testing::HasSubstr("object_ids")));
}

}  // namespace
}  // namespace blomers::snmp
