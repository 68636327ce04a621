#include "cli/slurm/step_streams.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <functional>

#include "cli/slurm/invocation.hpp"
#include "core/text.hpp"

namespace blomers::slurm {
namespace {

constexpr std::size_t copied_at_once = 1 << 16;

FileDescriptor opened(const std::string& path, int flags) {
  FileDescriptor file(::open(path.c_str(), flags | O_CLOEXEC, 0666));
  if (!file) throw_errno("Could not open " + printable(path));
  return file;
}

/// Of /dev/null, if ours is closed.
FileDescriptor duplicate(int descriptor) {
  FileDescriptor copy(::fcntl(descriptor, F_DUPFD_CLOEXEC, 3));
  return copy ? std::move(copy) : opened("/dev/null", O_RDWR);
}

/// The end that reads, and the end that writes.
std::pair<FileDescriptor, FileDescriptor> new_pipe() {
  std::array<int, 2> ends{};
  if (::pipe2(ends.data(), O_CLOEXEC) != 0) throw_errno("cannot make a pipe");
  return {FileDescriptor(ends[0]), FileDescriptor(ends[1])};
}

/// Until the source ends, or nobody reads any more.
void broadcast(int source, std::vector<FileDescriptor> sinks) {
  std::string block(copied_at_once, '\0');
  for (ssize_t count = 0; !sinks.empty() && (count = ::read(source, block.data(), block.size())) > 0;)
    std::erase_if(sinks, [&](const FileDescriptor& sink) {
      return !write_all(sink.get(), std::string_view(block).substr(0, count));
    });
}

/// Once it is asked to stop it takes only what is there, since a task's child may keep the pipe open.
void copy_labelled(const std::stop_token& stop, int source, int sink, const std::string& label) {
  std::string block(copied_at_once, '\0');
  std::string unwritten;
  while (true) {
    const bool is_last_look = stop.stop_requested();
    pollfd readable{source, POLLIN, 0};
    const bool has_news = ::poll(&readable, 1, is_last_look ? 0 : 100) > 0;
    if (!has_news && !is_last_look) continue;
    const ssize_t count = has_news ? ::read(source, block.data(), block.size()) : 0;
    if (count <= 0) break;
    unwritten.append(block, 0, count);
    std::size_t start = 0;
    for (std::size_t end = 0; (end = unwritten.find('\n', start)) != std::string::npos; start = end + 1)
      write_all(sink, label + unwritten.substr(start, end + 1 - start));
    unwritten.erase(0, start);
  }
  if (!unwritten.empty()) write_all(sink, label + unwritten + '\n');
}

/// Whether a mode of --input or --output gives the task srun's own stream; nothing if it names a file.
std::optional<bool> uses_own_stream(const std::string& mode, int task) {
  if (mode.empty() || to_lower(mode) == "all") return true;
  if (to_lower(mode) == "none") return false;
  const std::optional<int> chosen = parse_number<int>(mode);
  return chosen ? std::optional(*chosen == task) : std::nullopt;
}

}  // namespace

StepStreams::StepStreams(const Options& options, int tasks)
    : input_(options.text("input", options.has("pty") ? "0" : "")),
      output_(options.text("output")),
      errors_(options.text("error", output_)),
      append_(to_lower(options.text("open-mode", variable("SLURM_OPEN_MODE"))).starts_with('a')),
      label_(options.has("label")),
      tasks_(tasks) {}

StepStreams::Descriptors StepStreams::open(const PatternValues& task, const std::string& preamble) {
  return {open_input(task, preamble), open_output(output_, STDOUT_FILENO, task),
          open_output(errors_, STDERR_FILENO, task)};
}

FileDescriptor StepStreams::open_input(const PatternValues& task, const std::string& preamble) {
  const std::optional<bool> own = uses_own_stream(input_, task.task);
  const bool shared = own == true && tasks_ > 1 && !parse_number<int>(input_);
  FileDescriptor source = own == true ? duplicate(STDIN_FILENO)
                                      : opened(own ? "/dev/null" : expand_pattern(input_, task), O_RDONLY);
  if (!shared && preamble.empty()) return source;
  auto [reading, writing] = new_pipe();
  inputs_.push_back({std::move(writing), preamble, std::move(source), shared});
  return std::move(reading);
}

FileDescriptor StepStreams::open_output(const std::string& mode, int own, const PatternValues& task) {
  const std::optional<bool> is_own = uses_own_stream(mode, task.task);
  if (is_own != true) {
    const std::string path = is_own ? "/dev/null" : expand_pattern(mode, task);
    FileDescriptor& file = files_[path];
    if (!file) file = opened(path, O_WRONLY | O_CREAT | O_APPEND | (append_ ? 0 : O_TRUNC));
    own = file.get();
  }
  if (!label_) return duplicate(own);
  auto [reading, writing] = new_pipe();
  outputs_.push_back({std::move(reading), duplicate(own),
                      fmt::format("{:{}}: ", task.task, std::to_string(tasks_ - 1).size())});
  return std::move(writing);
}

void StepStreams::start() {
  for (const Output& output : outputs_)
    copiers_.emplace_back(copy_labelled, output.pipe.get(), output.sink.get(), output.label);
  // These threads may wait for input that never comes, so they own what they use and end with the process.
  const auto feed = [](std::vector<Input> readers) {
    std::vector<FileDescriptor> sinks;
    for (Input& reader : readers) {
      if (write_all(reader.pipe.get(), reader.preamble)) sinks.push_back(std::move(reader.pipe));
    }
    broadcast(readers.front().source.get(), std::move(sinks));
  };
  std::vector<Input> sharing;
  for (Input& input : inputs_) {
    std::vector<Input> alone;
    (input.shared ? sharing : alone).push_back(std::move(input));
    if (!alone.empty()) std::thread(feed, std::move(alone)).detach();
  }
  if (!sharing.empty()) std::thread(feed, std::move(sharing)).detach();
}

void StepStreams::finish() {
  for (std::jthread& copier : copiers_) copier.request_stop();
  copiers_.clear();
}

}  // namespace blomers::slurm
