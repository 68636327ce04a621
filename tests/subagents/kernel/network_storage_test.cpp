#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "core/encoding.hpp"
#include "subagents/kernel/item_name.hpp"
#include "subagents/network/source.hpp"
#include "subagents/storage/source.hpp"
#include "subagents/storage/space.hpp"
#include "subagents/storage/volumes.hpp"
#include "tests/subagents/kernel/machine.hpp"

namespace blomers::subagents {
namespace {

class NetworkSource : public FakeProcTest<reports::Network, make_network_source> {
 protected:
  /// Samples a machine whose only interface is this.
  reports::Interface sample_with(const std::string& name, int index, std::uint64_t received) {
    write("proc/net/dev", fmt::format("Inter-| Receive\n face |bytes\n {}:{} 2 3 4 0 0 0 0 5 6 7 8 0 0 0 0\n",
                                      name, received));
    write("sys/class/net/" + name + "/ifindex", std::to_string(index));
    return sample().interfaces.at(0);
  }
};

TEST_F(NetworkSource, ReadsCountersStateAndSpeed) {
  write("sys/class/net/eth0/operstate", "up\n");
  write("sys/class/net/eth0/speed", "1000\n");
  const reports::Interface first = sample_with("eth0", 2, 1);
  EXPECT_EQ(first.state, reports::LinkState::up);
  EXPECT_EQ(first.speed, BytesPerSecond{125e6});
  EXPECT_EQ(first.receive_drops, 4U);
  EXPECT_EQ(first.transmitted_bytes, 5U);
  EXPECT_EQ(first.transmit_errors, 7U);
  EXPECT_EQ(first.receive_rate, std::nullopt);
  EXPECT_EQ(sample_with("eth0", 2, 501).receive_rate, BytesPerSecond{500});
}

TEST_F(NetworkSource, LeavesOutAnUnknownSpeed) {
  for (const char* speed : {"-1\n", "0\n", "65535\n", "4294967295\n", ""}) {
    write("sys/class/net/eth0/speed", speed);
    EXPECT_EQ(sample_with("eth0", 2, 1).speed, std::nullopt) << speed;
  }
}

TEST_F(NetworkSource, KeepsCountersWithTheDeviceAndNotItsName) {
  sample_with("eth0", 2, 4'294'967'000);
  EXPECT_EQ(sample_with("lan", 2, 4).receive_rate, BytesPerSecond{300}) << "renamed, and wrapped";
  EXPECT_EQ(sample_with("lan", 9, 1'000'000'000).receive_rate, std::nullopt) << "another device";
  EXPECT_EQ(sample_with("lan", 9, 1'000'000'010).receive_rate, BytesPerSecond{10});
}

TEST_F(NetworkSource, IsNotMisledByASuspendOrAStepOfTheClock) {
  sample_with("eth0", 2, 1'000'000);
  clock.step(Seconds{-3600});
  EXPECT_EQ(sample_with("eth0", 2, 1'000'100).receive_rate, BytesPerSecond{100});
  clock.step(Seconds{86'400});
  EXPECT_EQ(sample_with("eth0", 2, 30).receive_rate, std::nullopt) << "the driver started again on resume";
  EXPECT_EQ(sample_with("eth0", 2, 130).receive_rate, BytesPerSecond{100});
}

TEST_F(NetworkSource, TotalsTrafficAtTheOutermostLayer) {
  const auto counted = [&](const Names& names) {
    std::string text = "Inter-| Receive\n face |bytes\n";
    for (const std::string& name : names) text += name + ": 1 2 3 4 0 0 0 0 5 6 7 8 0 0 0 0\n";
    write("proc/net/dev", text);
    std::vector<reports::Interface> links = sample().interfaces;
    std::erase_if(links, [](const reports::Interface& link) { return link.loopback || !link.in_total; });
    return names_of(links);
  };
  write("sys/class/net/lan/bridge/stp_state", "0\n");
  write("sys/class/net/pair/uevent", "INTERFACE=pair\nDEVTYPE=bond\n");
  write("sys/class/net/dmz/lower_pair/ifindex", "4\n");
  write("sys/class/net/vpn/uevent", "DEVTYPE=wireguard\n");
  write("sys/class/net/wifi/uevent", "DEVTYPE=wlan\n");
  write("sys/class/net/eth9/ifindex", "9\n");
  write("sys/class/net/eth9/iflink", "31\n");
  EXPECT_EQ(
      counted({"lo", "eno1", "eno2", "wifi", "pair", "dmz", "lan", "vpn", "eno1.7", "docker0", "veth1a"}),
      (Names{"eno1", "eno2", "wifi"}));
  EXPECT_EQ(counted({"lo", "eth9", "docker0", "veth1a", "vpn"}), Names{"eth9"}) << "in a container";
  EXPECT_EQ(counted({"lo", "vpn"}), Names{"vpn"});
  write("sys/class/net/eno1/operstate", "down\n");
  EXPECT_EQ(counted({"eno1", "eth9"}), (Names{"eno1", "eth9"})) << "one that is down does not decide";
}

using StorageSource = FakeProcTest<reports::Storage, make_storage_source>;

TEST_F(StorageSource, ListsEachRealFileSystemOnce) {
  options.work_folder = "/srv/bound/jobs";
  write("mnt/my disk/file", "");
  write("proc/self/mountinfo",
        "2 1 0:2 / /proc rw - proc proc rw\n"
        "1 0 8:1 / / rw shared:1 master:2 - ext4 /dev/sda1 rw\n"
        "3 1 0:3 / /sys/fs/cgroup rw - tmpfs tmpfs rw\n"
        "4 1 8:2 /part /srv/bound rw - xfs /dev/sda2 rw\n"
        "5 1 8:2 / /mnt/my\\040disk ro - xfs /dev/sda2 rw\n"
        "6 1 8:1 / /again rw - ext4 /dev/sda1 rw\n"
        "7 1 8:3 / /old/hidden rw - ext4 /dev/sda3 rw\n"
        "8 1 0:8 / /old rw - autofs systemd-1 rw\n"
        "9 8 0:9 / /old rw - nfs4 files:/home rw\n"
        "10 1 7:0 / /snap/core/1 ro - squashfs /dev/loop0 ro\n"
        "broken\n");
  const std::vector<reports::FileSystem> found = sample().file_systems;
  ASSERT_EQ(names_of(found), (Names{"/", "/mnt/my disk", "/old"}));
  EXPECT_FALSE(found[0].holds_work_folder || found[0].read_only);
  EXPECT_TRUE(found[1].holds_work_folder && found[1].read_only && found[1].total);
  EXPECT_EQ(found[2].type, "nfs4");
  EXPECT_EQ(found[2].status, reports::Status::absent);
  EXPECT_EQ(found[2].total, std::nullopt);
}

TEST_F(StorageSource, LeavesOutWhatBelongsToContainers) {
  options.work_folder = "/scratch/jobs";
  write("proc/self/mountinfo",
        "1 0 0:1 / / rw - overlay overlay rw\n"
        "2 1 8:2 / /var/lib/docker rw - xfs /dev/sda2 rw\n"
        "3 2 0:3 / /var/lib/docker/overlay2/ab/merged rw - overlay overlay rw\n"
        "4 2 0:4 / /var/lib/docker/containers/ab/mounts/shm rw - tmpfs shm rw\n"
        "5 2 0:5 / /var/lib/docker/zfs/graph/cd rw - zfs tank/cd rw\n"
        "6 1 0:6 / /home/ada/.local/share/containers/storage/overlay/e/merged rw - fuse.fuse-overlayfs x rw\n"
        "7 1 0:7 / /var/lib/kubelet/pods/f/volumes/token rw - tmpfs tmpfs rw\n"
        "8 1 8:8 / /var/lib/kubelet/pods/f/volumes/data rw - ext4 /dev/sdb rw\n"
        "9 1 0:9 / /scratch rw - overlay overlay rw\n");
  EXPECT_EQ(names_of(sample().file_systems),
            (Names{"/", "/scratch", "/var/lib/docker", "/var/lib/kubelet/pods/f/volumes/data"}));
}

TEST_F(StorageSource, KeepsMountsApartWhoseNamesAreNotUtf8) {
  write("m/\xe8/file", "");
  write("proc/self/mountinfo",
        "1 0 8:1 / /m/\xe8 rw - ext4 /dev/a rw\n2 0 8:2 / /m/\xe9 rw - ext4 /dev/b rw\n"
        "3 0 8:3 / /m/é rw - ext4 /dev/c rw\n4 0 8:4 / /m/\\134xe9 rw - ext4 /dev/d rw\n");
  const std::vector<reports::FileSystem> found = sample().file_systems;
  ASSERT_EQ(names_of(found), (Names{R"(/m/\\xe9)", R"(/m/\xe8)", R"(/m/\xe9)", "/m/é"}));
  EXPECT_TRUE(found[1].total) << "it is measured by its true name";
}

TEST(ItemName, IsUtf8AndDiffersForEachName) {
  constexpr std::string_view letters = "\\xe9\xe9\xc3\xa9";
  std::set<std::string> names{""};
  for (int length = 0; length < 5; ++length) {
    for (const std::string& name : std::set(names)) {
      for (const char letter : letters) names.insert(name + letter);
    }
  }
  std::set<std::string> items;
  for (const std::string& name : names) items.insert(kernel::item_name(name));
  EXPECT_EQ(items.size(), names.size());
  EXPECT_TRUE(std::ranges::all_of(items, is_utf8));
  EXPECT_EQ(kernel::item_name(R"(/run/a\x2db)"), R"(/run/a\x2db)");
}

TEST_F(StorageSource, ReadsTheOlderTable) {
  EXPECT_EQ(read().status, reports::Status::absent);
  write("proc/mounts", "rootfs / rootfs rw 0 0\n/dev/sda1 / ext3 rw 0 0\n/dev/sda1 /bound ext3 rw 0 0\n");
  ASSERT_EQ(names_of(sample().file_systems), Names{"/"});
  EXPECT_EQ(sample().file_systems[0].type, "ext3");
}

TEST_F(StorageSource, MeasuresWholeDisks) {
  const std::string others =
      "8 1 sda1 1 2 3 4\n7 0 loop0 0 0 0 0 0 0 0 0 0 0 0\n7 1 loop1 1 0 0 0 0 0 0 0 0 0 0\n"
      "259 0 nvme0n1 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0\n259 1 nvme0n1p1 0 0 0 0 0 0 0 0 0 0 0\n"
      "253 1 dm-1 0 0 0 0 0 0 0 0 0 0 0\n253 10 dm-10 0 0 0 0 0 0 0 0 0 0 0\n";
  write("sys/block/loop0/size", "16384\n");
  write("sys/block/loop1/size", "0\n");
  write("proc/diskstats", "8 0 sda 10 0 100 0 20 0 200 0 0 4294967196 0\n" + others);
  EXPECT_EQ(names_of(sample().disks), (Names{"sda", "loop0", "nvme0n1", "dm-1", "dm-10"}));
  write("proc/diskstats", "8 16 sdb 9 0 9 0 9 0 9 0 0 9 0\n8 0 sda 11 0 102 0 23 0 204 0 0 150 0\n" + others);
  const std::vector<reports::Disk> disks = sample().disks;
  EXPECT_EQ(disks.at(0).read_rate, std::nullopt);
  EXPECT_EQ(disks.at(1).read_rate, BytesPerSecond{1024});
  EXPECT_EQ(disks.at(1).write_rate, BytesPerSecond{2048});
  EXPECT_EQ(disks.at(1).writes, 3);
  EXPECT_EQ(disks.at(1).busy, 0.25);
}

TEST(Volumes, KnowWhichServerCanBlockThem) {
  const std::vector<kernel::Volume> volumes = kernel::choose_volumes(
      kernel::parse_mounts("1 0 8:1 / / rw - ext4 /dev/sda1 rw\n2 1 0:2 / /net rw - nfs files:/home rw\n"
                           "3 2 0:3 / /net/tmp rw - tmpfs  rw\n4 1 0:4 / /share rw - cifs //office/all rw\n"),
      "/");
  Names servers;
  std::ranges::transform(volumes, std::back_inserter(servers), &kernel::Volume::server);
  EXPECT_EQ(servers, (Names{"", "files:", "files:", "//office"}));
}

TEST(Space, CountsReservedBlocksAndHugeVolumesAsDfDoes) {
  constexpr std::uint64_t blocks = std::uint64_t{1} << 40;
  struct statvfs answer {
    .f_bsize = 1 << 20, .f_frsize = 4096, .f_blocks = blocks, .f_bfree = blocks / 2, .f_bavail = blocks / 4
  };
  const kernel::Space space = kernel::space_from(answer);
  EXPECT_EQ(space.total, gibibytes(4 << 20));
  EXPECT_EQ(space.used, gibibytes(2 << 20));
  EXPECT_EQ(space.available, gibibytes(1 << 20));
  EXPECT_EQ(space.inodes, std::nullopt);
  answer.f_bavail = UINT64_MAX - 4;
  EXPECT_EQ(kernel::space_from(answer).available, Bytes{0});
}

}  // namespace
}  // namespace blomers::subagents
