#include "dispatch/engines/ssh/file_transfer.hpp"

#include <fmt/core.h>
#include <sys/stat.h>

#include "core/error.hpp"
#include "core/text.hpp"
#include "dispatch/supervisor/shell/script.hpp"

namespace blomers::dispatch {
namespace {

/// From the job's folder. A file with an absolute path is taken to be on every node.
std::vector<std::string> relative_paths(const orders::Order& order, const std::vector<model::File>& files) {
  std::vector<std::string> paths;
  for (const model::File& file : files) {
    const std::filesystem::path path =
        (std::filesystem::path(order.execution.directory) / file.path).lexically_normal();
    if (path.is_absolute()) continue;
    if (path.empty() || *path.begin() == "..")
      throw Error(in_quotes(file.path) + " is outside the job's folder, so it cannot be copied");
    paths.push_back("./" + path.string());
  }
  return paths;
}

std::filesystem::path job_directory(const orders::Order& order) {
  return order.directory.empty() ? "." : order.directory;
}

std::string version_of(const std::filesystem::path& path) {
  struct stat file {};
  if (::stat(path.c_str(), &file) != 0) throw_errno("cannot read " + path.lexically_normal().string());
  return fmt::format("{} {}.{}", file.st_size, file.st_mtim.tv_sec, file.st_mtim.tv_nsec);
}

/// GNU tar would otherwise read a backslash in a name as an escape. Other tars ignore this.
constexpr std::string_view tar = "TAR_OPTIONS=--no-unquote tar";

}  // namespace

FileTransfer::~FileTransfer() {
  if (process_) process_->terminate();
}

FileTransfer::Paths FileTransfer::missing(const orders::Order& order) const {
  Paths paths = relative_paths(order, order.execution.reads);
  const auto job = present_.find(order.folder);
  std::erase_if(paths, [&](const std::string& path) {
    const std::string version = version_of(job_directory(order) / path);
    return job != present_.end() && job->second.contains(path) && job->second.at(path) == version;
  });
  return paths;
}

void FileTransfer::note(const orders::Order& order, const Paths& paths) {
  try {
    for (const std::string& path : paths)
      present_[order.folder][path] = version_of(job_directory(order) / path);
  } catch (const Error&) {
    present_.erase(order.folder);  // a file went meanwhile, so what the node has is in doubt
  }
}

void FileTransfer::deliver_inputs(const orders::Order& order, Done done) {
  try {
    if (missing(order).empty()) return done("");
  } catch (const Error& failure) {
    return done(failure.what());
  }
  const auto paths = std::make_shared<Paths>();
  const auto pipeline = [this, order, paths]() -> std::string {
    *paths = missing(order);
    if (paths->empty()) return "";
    const std::string unpack =
        fmt::format("(umask 077 && mkdir -p {0}) && cd {0} && tar xof -", route_.work_folder(order.folder));
    // A failed tar here must fail the transfer, though a pipeline's status is that of its last command.
    return fmt::format("cd {} && {{ printf '%s\\n' {}; {} chf - {} || kill $$; }} | {}",
                       shell_word(job_directory(order).string()), shell_word(unpack), tar,
                       shell_words(*paths),
                       shell_words(route_.command_line(R"(sh -c 'read -r unpack && eval "$unpack"')")));
  };
  enqueue({pipeline, [this, order, paths, done = std::move(done)](const std::string& failure) {
             if (failure.empty()) note(order, *paths);
             done(failure);
           }});
}

void FileTransfer::collect_outputs(const orders::Order& order, Done done) {
  const auto paths = std::make_shared<Paths>();
  const auto pipeline = [this, order, paths] {
    *paths = relative_paths(order, order.execution.writes);
    return paths->empty() ? ""
                          : fetch_pipeline(route_.work_folder(order.folder), job_directory(order), *paths);
  };
  enqueue({pipeline, [this, order, paths, done = std::move(done)](const std::string& failure) {
             if (failure.empty()) note(order, *paths);
             done(failure);
           }});
}

void FileTransfer::collect_logs(const orders::Order& order, const std::filesystem::path& spool, Done done) {
  const Paths logs{order.stem() + ".out", order.stem() + ".err"};
  enqueue({[this, spool, logs] { return fetch_pipeline(route_.spool(), spool, logs); }, std::move(done)});
}

/// Only the named files are unpacked, whatever the node sends, and one that is missing is a failure.
std::string FileTransfer::fetch_pipeline(const std::string& from, const std::filesystem::path& to,
                                         const Paths& paths) const {
  const std::string pack = fmt::format("cd {} && {} chf - {}", from, tar, shell_words(paths));
  return fmt::format("printf '%s\\n' {} | {} | (cd {} && {} xof - {})", shell_word(pack),
                     shell_words(route_.command_line("sh")), shell_word(to.string()), tar,
                     shell_words(paths));
}

void FileTransfer::enqueue(Transfer transfer) {
  queue_.push_back(std::move(transfer));
  start_next();
}

void FileTransfer::start_next() {
  while (!process_ && !queue_.empty()) {
    try {
      const std::string pipeline = queue_.front().pipeline();
      if (pipeline.empty()) {
        finish("");
        continue;
      }
      const auto exited = [this](int status, const std::string& errors) {
        process_.reset();
        finish(status == 0 ? "" : "files could not be copied: " + errors);
        start_next();
      };
      process_.emplace(loop_, Spawn{{"/bin/sh"}}, Child::Events{nullptr, exited});
      process_->send_last(pipeline + '\n');
    } catch (const Error& failure) {
      finish(failure.what());
    }
  }
}

void FileTransfer::finish(const std::string& failure) {
  const Done done = std::move(queue_.front().done);
  queue_.pop_front();
  done(failure);
}

}  // namespace blomers::dispatch
