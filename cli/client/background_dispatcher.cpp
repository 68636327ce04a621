#include "cli/client/background_dispatcher.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include "core/text.hpp"

namespace blomers::cli {

void declare_engine_options(const Command& command, dispatch::EngineSettings& settings) {
  using Text = const std::string&;
  command
      .option(
          "--engine", "NAME", [&settings](Text name) { settings.kind = dispatch::parse_engine(name); },
          "local, ssh, slurm, drmaa, or auto: local here and ssh elsewhere (auto)")
      .option(
          "--spool", "DIR", [&settings](Text folder) { settings.spool = folder; },
          "Where to keep the tasks' records and output")
      .option(
          "--ssh-config", "FILE",
          [&settings](Text file) { settings.ssh_config = std::filesystem::absolute(file); },
          "Use this ssh configuration file instead of your own")
      .option(
          "--lost-after", "TIME", [&settings](Text time) { settings.lost_after = parse_duration(time); },
          "How long ssh may fail to reach a node before its tasks are moved (2m)")
      .option("--slurm-account", "NAME", settings.slurm.account, "The Slurm account to charge")
      .option("--slurm-qos", "NAME", settings.slurm.qos, "The Slurm quality of service to ask for")
      .option("--slurm-partition", "LIST", settings.slurm.partition,
              "The Slurm partitions to choose from (all that have the planned node)")
      .option("--slurm-option", "OPTION", settings.slurm.others,
              "Another long option for sbatch, such as --constraint=avx2; may be repeated")
      .option("--drmaa-library", "FILE", settings.drmaa.library,
              "The batch system's DRMAA library ($DRMAA_LIBRARY_PATH)")
      .option("--drmaa-native", "TEXT", settings.drmaa.native,
              "Its own options for each job, such as '{default} -P lab'");
}

std::string describe_end(const orders::Order& order, const orders::Status& status) {
  return fmt::format(
      "{} on {} {}",
      orders::task_with_values(order.task, status.succeeded() ? std::vector<model::Variable>() : order.sweep),
      printable(order.nodes.front()), describe(status));
}

BackgroundDispatcher::BackgroundDispatcher(const wire::Target& scheduler,
                                           const dispatch::EngineSettings& settings,
                                           const dispatch::Dispatcher::Scope& scope, bool show_output,
                                           Observer observer)
    : show_output_(show_output),
      observer_(std::move(observer)),
      dispatcher_(loop_, scheduler, settings, scope,
                  {.attached =
                       [this](const std::string& trouble) {
                         if (first_answer_) std::exchange(first_answer_, std::nullopt)->set_value(trouble);
                       },
                   .validate =
                       [this](const orders::Order& order) {
                         if (observer_) observer_(order, {});
                       },
                   .ended = std::bind_front(&BackgroundDispatcher::take_end, this)}),
      follower_(loop_, scheduler, settings, scope,
                {.ended = std::bind_front(&BackgroundDispatcher::take_end, this)}) {
  std::future<std::string> answer = first_answer_->get_future();
  thread_.emplace(loop_);
  if (const std::string trouble = answer.get(); !trouble.empty()) throw Error("cannot dispatch: " + trouble);
}

void BackgroundDispatcher::take_end(const orders::Order& order, const orders::Status& status) {
  if (observer_) return observer_(order, status);
  if (!show_output_ && status.succeeded() && status.message.empty()) return;
  std::ignore = printer_.submit([this, order, status](const std::stop_token&) { show(order, status); });
}

void BackgroundDispatcher::finish() {
  thread_.reset();
  follower_.finish();
  dispatcher_.release_all();
  std::promise<void> shown;
  if (printer_.submit([&shown](const std::stop_token&) { shown.set_value(); })) shown.get_future().wait();
}

void BackgroundDispatcher::show(const orders::Order& order, const orders::Status& status) const {
  const std::string stem = dispatcher_.spool().root() / order.stem();
  const std::string_view erase_progress = ::isatty(STDERR_FILENO) != 0 ? "\r\033[K" : "";
  write_all(STDERR_FILENO, erase_progress);
  for (const char* step : {".pre", "", ".post"}) {
    if (!show_output_) break;
    copy_file_from(stem + step + ".out", 0, STDOUT_FILENO);
    copy_file_from(stem + step + ".err", 0, STDERR_FILENO);
  }
  if (!status.succeeded() || !status.message.empty())
    write_all(STDERR_FILENO, "blomers: " + describe_end(order, status) + '\n');
}

std::int64_t copy_file_from(const std::string& path, std::int64_t offset, int descriptor) {
  const FileDescriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  if (!file) return offset;
  std::string block(1 << 16, '\0');
  for (ssize_t count = 0; (count = ::pread(file.get(), block.data(), block.size(), offset)) > 0;
       offset += count) {
    if (!write_all(descriptor, std::string_view(block).substr(0, count))) break;
  }
  return offset;
}

}  // namespace blomers::cli
