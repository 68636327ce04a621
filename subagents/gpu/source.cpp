#include "subagents/gpu/source.hpp"

#include "subagents/gpu/drm_cards.hpp"
#include "subagents/gpu/nvidia.hpp"

namespace blomers::subagents {
namespace {

class AllGpus final : public Source {
 public:
  explicit AllGpus(const SourceOptions& options) : nvidia_(options.root), cards_(options.root) {}

  reports::Reading sample(Instant now) override {
    reports::Gpus gpus;
    reports::Reading reading = nvidia_.measure(gpus);
    const bool has_failed = reading.status == reports::Status::failed;
    cards_.measure(now, gpus);
    if (gpus.items.empty()) {
      return {std::move(gpus), has_failed ? reports::Status::failed : reports::Status::absent,
              reading.error.empty() ? "no GPU was found" : reading.error};
    }
    // Beside other makers' GPUs, the fault of NVIDIA's driver is that of one item.
    if (has_failed)
      gpus.items.push_back({"nvidia", reports::Status::failed, std::move(reading.error), "nvidia"});
    return {std::move(gpus)};
  }

 private:
  NvidiaGpus nvidia_;
  DrmCards cards_;
};

}  // namespace

bool may_have_gpus(const std::filesystem::path& root) {
  return DrmCards(root).any() || nvml::Library().is_installed();
}

std::unique_ptr<Source> make_gpu_source(const SourceOptions& options) {
  return std::make_unique<AllGpus>(options);
}

}  // namespace blomers::subagents
