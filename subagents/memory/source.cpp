#include "subagents/memory/source.hpp"

#include "subagents/kernel/pressure.hpp"
#include "subagents/memory/allowance.hpp"
#include "subagents/memory/meminfo.hpp"

namespace blomers::subagents::kernel {
namespace {

class KernelMemory final : public Source {
 public:
  explicit KernelMemory(const std::filesystem::path& root)
      : meminfo_(root / "proc/meminfo"), pressure_(root, "memory"), allowance_(root) {}

  reports::Reading sample(Instant now) override {
    reports::Memory memory = parse_meminfo(meminfo_.read());
    if (!memory.total) return meminfo_.trouble();
    if (limits_refresh_.due(now) || !meminfo_.live()) allowance_.refresh();
    allowance_.apply(memory);
    memory.pressure = pressure_.read(now);
    return {memory};
  }

  void add_wakers(std::vector<pollfd>& wakers) override { pressure_.add_wakers(wakers); }
  Wake woken(const pollfd& waker) override { return pressure_.woken(waker); }

 private:
  KernelFile meminfo_;
  PressureGauge pressure_;
  MemoryAllowance allowance_;
  Refresh limits_refresh_{Seconds{4.5}};
};

}  // namespace
}  // namespace blomers::subagents::kernel

std::unique_ptr<blomers::subagents::Source> blomers::subagents::make_memory_source(
    const SourceOptions& options) {
  return std::make_unique<kernel::KernelMemory>(options.root);
}
