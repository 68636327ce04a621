#include "subagents/watch/source.hpp"

#include <map>

#include "subagents/watch/cgroup_watch.hpp"
#include "subagents/watch/processes.hpp"

namespace blomers::subagents::kernel {
namespace {

class KernelWatch final : public Source {
 public:
  explicit KernelWatch(const SourceOptions& options)
      : targets_(options.watches), processes_(options.root, targets_) {
    for (const WatchTarget& target : targets_) {
      if (target.kind == WatchTarget::Kind::cgroup)
        cgroups_.try_emplace(target.name, options.root, target.match);
    }
  }

  reports::Reading sample(Instant now) override {
    processes_.look(now);
    reports::Watch watch;
    for (const WatchTarget& target : targets_) {
      const bool is_cgroup = target.kind == WatchTarget::Kind::cgroup;
      watch.items.push_back(is_cgroup ? cgroups_.at(target.name).measure(now)
                                      : processes_.usage_of(target.match));
      watch.items.back().name = target.name;
    }
    return {std::move(watch)};
  }

 private:
  std::vector<WatchTarget> targets_;
  ProcessWatch processes_;
  std::map<std::string, CgroupWatch> cgroups_;
};

}  // namespace
}  // namespace blomers::subagents::kernel

std::unique_ptr<blomers::subagents::Source> blomers::subagents::make_watch_source(
    const SourceOptions& options) {
  return std::make_unique<kernel::KernelWatch>(options);
}
