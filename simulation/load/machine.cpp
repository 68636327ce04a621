#include "simulation/load/machine.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sched.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <thread>

#include "core/error.hpp"
#include "core/file.hpp"
#include "core/process/thread_time.hpp"
#include "core/random.hpp"
#include "core/text.hpp"
#include "subagents/memory/source.hpp"

namespace blomers::load {
namespace {

constexpr std::int64_t block = 1 << 20;
constexpr std::int64_t page = 1 << 12;

reports::Memory measure_memory() {
  const reports::Reading reading = subagents::make_memory_source({})->sample(system_clock().monotonic());
  const auto* memory = std::get_if<reports::Memory>(&reading.values);
  if (memory == nullptr || !memory->total || !memory->available)
    throw Error("cannot tell how much memory is free: " + reading.error);
  return *memory;
}

void require_room(Bytes wanted, Bytes free, std::string_view where) {
  if (wanted.count <= free.count / 10 * 9) return;
  throw InputError(fmt::format("{} is more than nine tenths of the {} that is free {}", format_bytes(wanted),
                               format_bytes(free), where));
}

/// Bytes that neither a file system nor swap can compress.
std::vector<std::uint64_t> noise_block() {
  Random random(1);
  std::vector<std::uint64_t> words(block / sizeof(std::uint64_t));
  for (std::uint64_t& word : words) word = random.next();
  return words;
}

std::int64_t whole_units(double bytes, std::int64_t unit) {
  return std::llround(bytes / static_cast<double>(unit)) * unit;
}

FileDescriptor nameless_file(const std::filesystem::path& folder) {
  FileDescriptor file(::open(folder.c_str(), O_TMPFILE | O_RDWR | O_CLOEXEC, 0600));
  if (file) return file;
  std::string name = folder / "blomers-load-XXXXXX";
  file = FileDescriptor(::mkostemp(name.data(), O_CLOEXEC));
  if (!file)
    throw InputError(fmt::format("cannot write in {}: {}", in_quotes(folder.string()), errno_text(errno)));
  ::unlink(name.c_str());
  return file;
}

class ProcessorTime final : public ResourceLoad {
 public:
  Kind kind() const override { return Kind::flow; }

  /// The pacing between steps takes processor time too, and counts.
  double step(double amount) override {
    constexpr double longest = 0.001;
    const double before = counted_.value_or(thread_time().count());
    const double until = before + std::min(amount, longest);
    for (counted_ = thread_time().count(); *counted_ < until; counted_ = thread_time().count()) compute();
    return *counted_ - before;
  }

 private:
  /// Reading the clock is a system call, and the load should show as user time.
  void compute() {
    for (int round = 0; round < 5000; ++round) result_ = random_.next();
  }

  std::optional<double> counted_;
  Random random_{1};
  volatile std::uint64_t result_ = 0;
};

class ResidentMemory final : public ResourceLoad {
 public:
  explicit ResidentMemory(Bytes most)
      : size_(most.count + 2 * unit_),
        base_(static_cast<char*>(::mmap(nullptr, size_, PROT_READ | PROT_WRITE,
                                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0))) {
    if (base_ == MAP_FAILED) throw_errno("cannot reserve memory");
  }
  ResidentMemory(const ResidentMemory&) = delete;
  ResidentMemory& operator=(const ResidentMemory&) = delete;
  ~ResidentMemory() override { ::munmap(base_, size_); }

  Kind kind() const override { return Kind::stock; }

  double step(double amount) override {
    const std::int64_t next = std::min(whole_units(amount, unit_), held_ + block);
    if (next > held_) std::memcpy(base_ + held_, noise_.data(), next - held_);
    if (next < held_) ::madvise(base_ + next, held_ - next, MADV_DONTNEED);
    held_ = next;
    return static_cast<double>(held_);
  }

 private:
  std::int64_t unit_ = ::sysconf(_SC_PAGESIZE);
  std::int64_t size_;
  char* base_;
  std::int64_t held_ = 0;
  std::vector<std::uint64_t> noise_ = noise_block();
};

class DiskWrites final : public ResourceLoad {
 public:
  explicit DiskWrites(const std::filesystem::path& folder) : file_(nameless_file(folder)) {}

  Kind kind() const override { return Kind::flow; }

  double step(double amount) override {
    constexpr std::int64_t file_size = 63 * block;
    const std::int64_t size = std::clamp(whole_units(amount, page), page, block);
    const ssize_t written = ::pwrite(file_.get(), noise_.data(), size, offset_);
    // Otherwise the page cache would take the load in place of the device.
    if (written < 0 || ::fdatasync(file_.get()) != 0) throw_errno("cannot write to the disk");
    offset_ = (offset_ + size) % file_size;
    return static_cast<double>(written);
  }

 private:
  FileDescriptor file_;
  std::int64_t offset_ = 0;
  std::vector<std::uint64_t> noise_ = noise_block();
};

class DiskSpace final : public ResourceLoad {
 public:
  explicit DiskSpace(FileDescriptor file) : file_(std::move(file)) {}

  Kind kind() const override { return Kind::stock; }

  double step(double amount) override {
    const std::int64_t next = std::min(whole_units(amount, page), held_ + 32 * block);
    if (next > held_) {
      if (const int code = ::posix_fallocate(file_.get(), held_, next - held_); code != 0)
        throw Error("cannot take disk space: " + errno_text(code));
    }
    if (next < held_ && ::ftruncate(file_.get(), next) != 0) throw_errno("cannot give disk space back");
    held_ = next;
    return static_cast<double>(held_);
  }

 private:
  FileDescriptor file_;
  std::int64_t held_ = 0;
};

}  // namespace

int processor_count() {
  cpu_set_t allowed;
  if (::sched_getaffinity(0, sizeof allowed, &allowed) == 0) return CPU_COUNT(&allowed);
  return std::max(1, static_cast<int>(std::thread::hardware_concurrency()));
}

Bytes memory_size() {
  return measure_memory().total.value_or(Bytes{});
}

std::unique_ptr<ResourceLoad> processor_time() {
  return std::make_unique<ProcessorTime>();
}

std::unique_ptr<ResourceLoad> resident_memory(Bytes most) {
  require_room(most, measure_memory().available.value_or(Bytes{}), "in memory");
  return std::make_unique<ResidentMemory>(most);
}

std::unique_ptr<ResourceLoad> disk_writes(const std::filesystem::path& folder) {
  return std::make_unique<DiskWrites>(folder);
}

std::unique_ptr<ResourceLoad> disk_space(const std::filesystem::path& folder, Bytes most) {
  FileDescriptor file = nameless_file(folder);
  require_room(most, {static_cast<std::int64_t>(std::filesystem::space(folder).available)},
               "in " + in_quotes(folder.string()));
  return std::make_unique<DiskSpace>(std::move(file));
}

}  // namespace blomers::load
