#include "subagents/gpu/drm_cards.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>
#include <utility>

#include "subagents/gpu/process_owners.hpp"
#include "subagents/kernel/fields.hpp"
#include "subagents/kernel/kernel_file.hpp"

namespace blomers::subagents {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view amd_vendor = "1002";
constexpr std::string_view intel_vendor = "8086";
/// An AMD processor's own GPU shows the small part of the main memory that is set aside for it.
constexpr Bytes most_integrated_memory = gibibytes(2);

std::string attribute(const fs::path& file) {
  return std::string(trim(kernel::read_once(file)));
}

reports::Count number_in(const fs::path& file) {
  return kernel::first_number(kernel::read_once(file));
}

/// From the first of these files that has one.
reports::Count number_in(const fs::path& folder, std::initializer_list<const char*> files) {
  for (const char* file : files) {
    if (const reports::Count number = number_in(folder / file)) return number;
  }
  return std::nullopt;
}

/// "1002" from "0x1002".
std::string pci_id(const fs::path& file) {
  const std::string text = attribute(file);
  return text.starts_with("0x") ? text.substr(2) : text;
}

/// The entries named `prefix` and a number, by that number.
std::map<unsigned, fs::path> numbered_entries(const fs::path& folder, std::string_view prefix) {
  std::map<unsigned, fs::path> entries;
  std::error_code failure;
  for (fs::directory_iterator at(folder, failure); !failure && at != fs::directory_iterator();
       at.increment(failure)) {
    const std::string name = at->path().filename();
    if (!name.starts_with(prefix)) continue;
    if (const auto number = parse_number<unsigned>(name.substr(prefix.size()))) entries[*number] = at->path();
  }
  return entries;
}

std::string slot_in(std::string_view uevent) {
  while (!uevent.empty()) {
    std::string_view line = kernel::take_line(uevent);
    if (kernel::take_until(line, '=') == "PCI_SLOT_NAME") return std::string(line);
  }
  return "";
}

/// A second, since the earlier reading; nothing if the counter has been reset.
std::optional<double> rate_of(reports::Count count, reports::Count& earlier, Seconds span) {
  const reports::Count before = std::exchange(earlier, count);
  if (!count || !before || *count < *before || span <= Seconds{0}) return std::nullopt;
  return static_cast<double>(*count - *before) / span.count();
}

void read_card_memory(const fs::path& card, reports::Gpu& gpu) {
  gpu.total = kernel::size_of(number_in(card, {"device/mem_info_vram_total", "lmem_total_bytes"}));
  if (!gpu.total) return;
  if (const reports::Size used = kernel::size_of(number_in(card / "device/mem_info_vram_used"))) {
    gpu.available = *gpu.total - std::min(*used, *gpu.total);
  } else if (const reports::Size free = kernel::size_of(number_in(card / "lmem_avail_bytes"))) {
    gpu.available = std::min(*free, *gpu.total);
  }
}

}  // namespace

std::string find_pci_name(std::string_view ids, std::string_view vendor, std::string_view device) {
  bool of_vendor = false;
  while (!ids.empty()) {
    std::string_view line = kernel::take_line(ids);
    if (line.empty() || line.starts_with('#') || line.starts_with("\t\t")) continue;
    if (!line.starts_with('\t')) {
      of_vendor = kernel::take_field(line) == vendor;
    } else if (of_vendor && kernel::take_field(line) == device) {
      return std::string(trim(line));
    }
  }
  return "";
}

std::vector<DrmCards::Card> DrmCards::find_cards() const {
  std::vector<Card> cards;
  for (const auto& [number, folder] : numbered_entries(root_ / "sys/class/drm", "card")) {
    const std::string vendor = pci_id(folder / "device/vendor");
    if (vendor != amd_vendor && vendor != intel_vendor) continue;
    const std::string slot = slot_in(kernel::read_once(folder / "device/uevent"));
    cards.push_back({folder, slot.empty() ? folder.filename().string() : slot, vendor == amd_vendor,
                     slot.starts_with("0000:00:02.")});
  }
  std::ranges::sort(cards, {}, [](const Card& card) { return std::tie(card.is_on_first_bus, card.slot); });
  return cards;
}

void DrmCards::measure(Instant now, reports::Gpus& gpus) {
  std::map<std::string, int> counts;  // by vendor
  for (const Card& card : find_cards()) {
    const std::string vendor = card.is_amd ? "amd" : "intel";
    const std::string number = std::to_string(counts[vendor]++);
    Earlier& earlier = earlier_[card.slot];
    if (earlier.model.empty()) earlier.model = model_of(card);
    reports::Gpu& gpu =
        gpus.items.emplace_back(reports::Gpu{.name = vendor + number,
                                             .vendor = vendor,
                                             .model = earlier.model,
                                             .uuid = attribute(card.folder / "device/unique_id"),
                                             .id = number});
    read_card_memory(card.folder, gpu);
    gpu.integrated = card.is_amd ? gpu.total <= most_integrated_memory : card.is_on_first_bus;
    if (card.is_amd) read_compute_node(card, gpu);
    // Reading a sensor would wake a card that is asleep.
    if (attribute(card.folder / "device/power/runtime_status") == "suspended") {
      gpu.used = 0;
      earlier = {earlier.model};
    } else {
      read_sensors(card, now, earlier, gpu);
    }
  }
}

std::string DrmCards::model_of(const Card& card) const {
  std::string name = attribute(card.folder / "device/product_name");
  const std::string_view vendor = card.is_amd ? amd_vendor : intel_vendor;
  const std::string device = pci_id(card.folder / "device/device");
  for (const char* ids : {"usr/share/misc/pci.ids", "usr/share/hwdata/pci.ids"}) {
    if (name.empty()) name = find_pci_name(kernel::read_once(root_ / ids), vendor, device);
  }
  return name.empty() ? fmt::format("{} {}:{}", card.is_amd ? "AMD" : "Intel", vendor, device) : name;
}

/// ROCm numbers GPUs in the order of the compute driver's (KFD's) nodes, which also knows their processes.
void DrmCards::read_compute_node(const Card& card, reports::Gpu& gpu) const {
  const fs::path driver = root_ / "sys/class/kfd/kfd";
  const std::map<unsigned, fs::path> render_nodes = numbered_entries(card.folder / "device/drm", "renderD");
  int gpus_before = 0;
  for (const auto& [number, node] : numbered_entries(driver / "topology/nodes", "")) {
    const std::uint64_t id = number_in(node / "gpu_id").value_or(0);
    if (id == 0) continue;  // a processor
    const reports::Count minor =
        kernel::number_after(kernel::read_once(node / "properties"), "drm_render_minor");
    if (!minor || !render_nodes.contains(static_cast<unsigned>(*minor))) {
      ++gpus_before;
      continue;
    }
    gpu.id = std::to_string(gpus_before);
    std::vector<GpuProcess> processes;
    for (const auto& [pid, process] : numbered_entries(driver / "proc", "")) {
      const reports::Size memory = kernel::size_of(number_in(process / fmt::format("vram_{}", id)));
      if (memory > Bytes{}) processes.push_back({pid, memory});
    }
    return attribute_processes(processes, root_, gpu);
  }
  if (gpus_before > 0) gpu.id.clear();  // ROCm cannot use this one
}

void DrmCards::read_sensors(const Card& card, Instant now, Earlier& earlier, reports::Gpu& gpu) {
  const Seconds span = now - std::exchange(earlier.time, now);
  const reports::Count idle = number_in(card.folder, {"gt/gt0/rc6_residency_ms", "power/rc6_residency_ms",
                                                      "device/tile0/gt0/gtidle/idle_residency_ms"});
  if (const reports::Count percent = number_in(card.folder / "device/gpu_busy_percent")) {
    gpu.used = std::min(1.0, static_cast<double>(*percent) / 100);
  } else if (const std::optional<double> rate = rate_of(idle, earlier.idle_milliseconds, span)) {
    gpu.used = std::max(0.0, 1 - *rate / 1000);
  }
  const std::map<unsigned, fs::path> monitors = numbered_entries(card.folder / "device/hwmon", "hwmon");
  if (monitors.empty()) return;
  const fs::path& monitor = monitors.begin()->second;
  if (const reports::Count millidegrees = number_in(monitor, {"temp1_input", "temp2_input"}))
    gpu.temperature_celsius = static_cast<double>(*millidegrees) / 1e3;
  const reports::Count energy = number_in(monitor, {"energy1_input", "energy2_input"});
  if (energy) gpu.energy_joules = *energy / 1'000'000;
  std::optional<double> microwatts = rate_of(energy, earlier.microjoules, span);
  if (const reports::Count power = number_in(monitor, {"power1_average", "power1_input"}))
    microwatts = static_cast<double>(*power);
  if (microwatts) gpu.power_watts = *microwatts / 1e6;
}

}  // namespace blomers::subagents
