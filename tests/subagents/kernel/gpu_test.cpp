// GPUs, through a stand-in for NVML and in a fake /sys.
#include <fmt/core.h>
#include <gmock/gmock.h>
#include <rapidcheck.h>

#include <cstdlib>
#include <map>

#include "subagents/gpu/drm_cards.hpp"
#include "subagents/gpu/process_owners.hpp"
#include "subagents/gpu/source.hpp"
#include "tests/subagents/kernel/machine.hpp"

namespace blomers::subagents {
namespace {

class GpuSource : public FakeProcTest<reports::Gpus, make_gpu_source> {
 protected:
  GpuSource() { ::setenv("FAKE_NVML", (root / "nvml").c_str(), 1); }

  void add_process(int pid, int parent, const std::string& first_argument = "x") const {
    write(fmt::format("proc/{}/stat", pid), fmt::format("{} (a) b) S {} 1 1", pid, parent));
    write(fmt::format("proc/{}/cmdline", pid), std::string("program") + '\0' + first_argument + '\0');
  }

  void add_card(int number, const std::string& vendor, const std::string& slot,
                const std::map<std::string, std::string>& files) const {
    const std::string folder = fmt::format("sys/class/drm/card{}/", number);
    write(folder + "device/vendor", vendor + '\n');
    write(folder + "device/uevent", "DRIVER=any\nPCI_SLOT_NAME=" + slot + '\n');
    for (const auto& [name, text] : files) write(folder + name, text + '\n');
  }
};

TEST_F(GpuSource, ReadsEveryValueOfNvml) {
  write("nvml",
        "gpu name=NVIDIA_A100 total=81920 used=1024 use=40 celsius=55 milliwatts=250500 millijoules=9000");
  const reports::Gpus gpus = sample();
  EXPECT_EQ(gpus.driver, "550.54.15");
  const reports::Gpu& gpu = gpus.items.at(0);
  EXPECT_EQ((Names{gpu.name, gpu.vendor, gpu.model, gpu.uuid, gpu.id}),
            (Names{"nvidia0", "nvidia", "NVIDIA A100", "GPU-0", "0"}));
  EXPECT_EQ(gpu.total, gibibytes(80));
  EXPECT_EQ(gpu.available, gibibytes(79));
  EXPECT_EQ(gpu.used, 0.4);
  EXPECT_EQ(gpu.temperature_celsius, 55);
  EXPECT_EQ(gpu.power_watts, 250.5);
  EXPECT_EQ(gpu.energy_joules, 9);
  EXPECT_EQ(gpu.other_processes, 0);
}

TEST_F(GpuSource, LeavesOutWhatIsNotSupported) {
  write("nvml", "gpu name=Old");
  const reports::Gpu gpu = sample().items.at(0);
  EXPECT_EQ(gpu.status, reports::Status::ok);
  EXPECT_FALSE(gpu.total || gpu.used || gpu.temperature_celsius || gpu.power_watts || gpu.energy_joules);
}

TEST_F(GpuSource, ALostGpuFailsAloneAndTheOthersAreNamedByUuid) {
  write("nvml", "gpu total=1\ngpu total=1\ngpu total=1");
  EXPECT_EQ(sample().items.at(2).id, "2");
  write("nvml", "gpu total=1 error=15\ngpu handle_error=15\ngpu total=1");
  const std::vector<reports::Gpu> items = sample().items;
  for (const reports::Gpu& lost : {items.at(0), items.at(1)}) {
    EXPECT_EQ(lost.status, reports::Status::failed);
    EXPECT_THAT(lost.error, testing::HasSubstr("fallen off the bus"));
  }
  EXPECT_EQ(items.at(2).status, reports::Status::ok);
  EXPECT_EQ(items.at(2).id, "GPU-2");
}

TEST_F(GpuSource, TellsOfTheDriverAndRecovers) {
  EXPECT_EQ(read().status, reports::Status::absent);
  EXPECT_EQ(read().error, "NVIDIA's driver is not loaded");
  for (int round = 0; round < 2; ++round) {
    write("nvml", "driver error=18\ngpu total=1");
    EXPECT_EQ(read().status, reports::Status::failed);
    EXPECT_THAT(read().error, testing::HasSubstr("differ in version"));
    write("nvml", "gpu total=1");
    EXPECT_EQ(read().status, reports::Status::ok);
  }
  write("nvml", "driver error=18");
  add_card(0, "0x8086", "0000:00:02.0", {});
  const std::vector<reports::Gpu> items = sample().items;
  EXPECT_EQ(names_of(items), (Names{"intel0", "nvidia"}));
  EXPECT_EQ(items.back().status, reports::Status::failed);
}

TEST_F(GpuSource, OffersTheInstancesOfAPartitionedGpu) {
  write("nvml",
        "gpu total=81920 mig=1 celsius=50\ninstance total=10240\nhole\ninstance total=20480 compute=9\ngpu "
        "total=1");
  const std::vector<reports::Gpu> items = sample().items;
  ASSERT_EQ(names_of(items), (Names{"nvidia0", "nvidia0.0", "nvidia0.2", "nvidia1"}));
  EXPECT_EQ((Names{items[0].id, items[1].id, items[2].id, items[3].id}),
            (Names{"", "MIG-1", "MIG-3", "GPU-4"}));
  EXPECT_EQ(items[0].status, reports::Status::ok);
  EXPECT_EQ(items[0].temperature_celsius, 50);
  EXPECT_EQ(items[2].total, gibibytes(20));
  EXPECT_EQ(items[2].other_processes, 1);
}

TEST_F(GpuSource, TellsTasksFromOthersAndFromTheDesktop) {
  add_process(10, 1, "--supervisor=1");
  add_process(11, 10);
  add_process(12, 11);
  add_process(20, 1);
  add_process(30, 30);
  std::string many;
  for (int pid = 100; pid < 200; ++pid) many += fmt::format("{},", pid);
  write("nvml",
        "gpu compute=11:100,12:50,20:7,30:1,40:1 graphics=40,41\ngpu compute=12\ngpu compute=" + many);
  const std::vector<reports::Gpu> items = sample().items;
  EXPECT_EQ(items.at(0).task_processes, 2);
  EXPECT_EQ(items.at(0).other_processes, 2);
  EXPECT_EQ(items.at(0).task_memory, mebibytes(150));
  EXPECT_EQ(items.at(1).task_memory, std::nullopt);
  EXPECT_EQ(items.at(2).other_processes, 100);
}

TEST_F(GpuSource, ReadsAmdCardsInRocmsOrder) {
  add_card(0, "0x1002", "0000:c3:00.0",
           {{"device/device", "0x744c"},
            {"device/mem_info_vram_total", "25769803776"},
            {"device/mem_info_vram_used", "1073741824"},
            {"device/gpu_busy_percent", "37"},
            {"device/hwmon/hwmon4/temp1_input", "61000"},
            {"device/hwmon/hwmon4/power1_average", "88000000"},
            {"device/drm/renderD128/dev", "226:128"}});
  add_card(1, "0x1002", "0000:05:00.0",
           {{"device/product_name", "Small"},
            {"device/mem_info_vram_total", "536870912"},
            {"device/gpu_busy_percent", "99"},
            {"device/power/runtime_status", "suspended"},
            {"device/drm/renderD129/dev", "226:129"}});
  add_card(2, "0x1a03", "0000:02:00.0", {});
  write("sys/class/drm/card0-DP-1/device/vendor", "0x1002");
  write("usr/share/misc/pci.ids",
        "# c\n1001  Other\n\t744c  Wrong\n1002  AMD\n\t7448  A\n\t\t744c 1  B\n\t744c  Navi 31 [Radeon RX "
        "7900 XTX]\n");
  const std::string driver = "sys/class/kfd/kfd/";
  write(driver + "topology/nodes/0/gpu_id", "0");
  write(driver + "topology/nodes/1/gpu_id", "51");
  write(driver + "topology/nodes/1/properties", "simd_count 192\ndrm_render_minor 128\n");
  write(driver + "topology/nodes/2/gpu_id", "52");
  write(driver + "topology/nodes/2/properties", "drm_render_minor 129\n");
  write(driver + "proc/77/vram_51", "4096");
  write(driver + "proc/77/vram_52", "0");

  const std::vector<reports::Gpu> items = sample().items;
  ASSERT_EQ(names_of(items), (Names{"amd0", "amd1"}));
  const reports::Gpu& small = items[0];
  const reports::Gpu& card = items[1];
  EXPECT_EQ((Names{small.model, small.id, card.model, card.id}),
            (Names{"Small", "1", "Navi 31 [Radeon RX 7900 XTX]", "0"}));
  EXPECT_TRUE(small.integrated && !card.integrated);
  EXPECT_EQ(small.used, 0);
  EXPECT_EQ(small.other_processes, 0);
  EXPECT_EQ(card.available, gibibytes(23));
  EXPECT_EQ(card.used, 0.37);
  EXPECT_EQ(card.temperature_celsius, 61);
  EXPECT_EQ(card.power_watts, 88);
  EXPECT_EQ(card.other_processes, 1);
}

TEST_F(GpuSource, WorksOutAnIntelCardsUseAndPowerFromCounters) {
  const auto count = [&](const char* idle, const char* energy) {
    add_card(1, "0x8086", "0000:03:00.0",
             {{"device/device", "0x56a0"},
              {"gt/gt0/rc6_residency_ms", idle},
              {"device/hwmon/hwmon2/energy1_input", energy}});
    return sample().items.at(0);
  };
  add_card(0, "0x8086", "0000:00:02.0", {});
  EXPECT_FALSE(count("1000", "5000000").used);
  const reports::Gpu gpu = count("1250", "45000000");
  EXPECT_EQ((Names{gpu.model, gpu.id}), (Names{"Intel 8086:56a0", "0"}));
  EXPECT_EQ(gpu.used, 0.75);
  EXPECT_EQ(gpu.power_watts, 40);
  EXPECT_EQ(gpu.energy_joules, 45);
  EXPECT_FALSE(gpu.integrated || gpu.total || gpu.other_processes);
  EXPECT_FALSE(count("0", "0").power_watts);
  EXPECT_TRUE(sample().items.at(1).integrated);
}

TEST(GpuParsers, FindTheParentWhateverAProcessIsCalled) {
  EXPECT_TRUE(rc::check([](const std::string& name, unsigned parent) {
    RC_ASSERT(parse_parent(fmt::format("7 ({}) R {} 7 7", name, parent)) == parent);
    RC_ASSERT(find_pci_name(name, "no such", "device").empty());
  }));
}

}  // namespace
}  // namespace blomers::subagents
