#include "dispatch/engines/ssh/file_transfer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "core/error.hpp"
#include "core/log.hpp"
#include "core/text.hpp"
#include "dispatch/engines/ssh/staging_folder.hpp"
#include "dispatch/supervisor/shell/script.hpp"
#include "planner/formats/sweeps.hpp"

namespace blomers::dispatch {
namespace {

/// GNU tar would otherwise read a backslash in a name as an escape. Other tars ignore this.
constexpr std::string_view tar = "TAR_OPTIONS=--no-unquote tar";
/// They are named on one command line.
constexpr std::size_t most_new_files = 2000;

/// From the job's folder. A file with an absolute path is taken to be on every node.
std::vector<std::string> relative_paths(const orders::Order& order, const std::vector<model::File>& files) {
  std::vector<std::string> paths;
  for (const model::File& file : files) {
    const std::filesystem::path path =
        (std::filesystem::path(order.execution.directory) / file.path).lexically_normal();
    if (path.is_absolute()) continue;
    if (path.empty() || *path.begin() == "..")
      throw Error(in_quotes(file.path) + " is outside the job's folder, so it cannot be copied");
    paths.push_back(path.has_filename() ? path : path.parent_path());
  }
  return paths;
}

std::filesystem::path job_directory(const orders::Order& order) {
  return order.directory.empty() ? "." : order.directory;
}

/// Writes an archive of what there is of each: the file of that very name, or else those that match it.
std::string pack_script(const std::string& folder, const std::vector<std::string>& patterns) {
  std::string script = fmt::format("cd {} || exit\nset --\n", folder);
  for (const std::string& pattern : patterns) {
    script += fmt::format(R"(if [ -e {0} ]; then set -- "$@" {0}; else for each in {1}; do )"
                          R"([ ! -e "$each" ] || set -- "$@" "$each"; done; fi)"
                          "\n",
                          single_quoted("./" + pattern), shell_pattern("./" + pattern));
  }
  // tar refuses to make an empty archive, and exits 1 if a file changed while it was read.
  return script + fmt::format(R"(if [ $# = 0 ]; then dd if=/dev/zero bs=10240 count=1 2>/dev/null; )"
                              R"(else {} chf - "$@" || [ $? = 1 ]; fi)",
                              tar);
}

}  // namespace

FileTransfer::~FileTransfer() {
  if (process_) process_->terminate();
}

void FileTransfer::forget_all() {
  for (auto& [job_folder, copies] : copies_) copies.doubt_all();
}

FileTransfer::Paths FileTransfer::missing_inputs(const orders::Order& order) {
  const std::filesystem::path home = job_directory(order);
  Paths paths;
  for (const std::string& pattern : relative_paths(order, order.execution.reads)) {
    const Paths found = version_of(home / pattern) ? Paths{pattern} : formats::find_files(pattern, home);
    if (found.empty())
      throw Error(fmt::format("it reads {}, and {} has no such file", in_quotes(pattern), home.string()));
    for (const std::string& path : found) {
      const std::optional<FileVersion> version = version_of(home / path);
      if (version && !copies_[order.folder].has(path, *version)) paths.push_back(path);
    }
  }
  return paths;
}

void FileTransfer::deliver_inputs(const orders::Order& order, Done done) {
  // No task may start in a work folder whose files are being compared.
  std::string failure;
  bool at_once = true;
  try {
    at_once = missing_inputs(order).empty() && listings_ == 0;
  } catch (const Error& error) {
    failure = error.what();
  }
  if (at_once) return done(failure);
  const auto sent = std::make_shared<std::map<std::string, FileVersion>>();
  const auto script = [this, order, sent]() -> std::string {
    Paths arguments;
    for (const std::string& path : missing_inputs(order)) {
      (*sent)[path] = version_of(job_directory(order) / path).value_or(FileVersion{});
      arguments.push_back("./" + path);
    }
    if (arguments.empty()) return "";
    const std::string unpack =
        fmt::format("(umask 077 && mkdir -p {0}) && cd {0} && tar xof -", route_.work_folder(order.folder));
    // A failed tar here must fail the transfer, though a pipeline's status is that of its last command.
    return fmt::format("cd {} && {{ printf '%s\\n' {}; {} chf - {} || kill $$; }} | {}",
                       single_quoted(job_directory(order).string()), single_quoted(unpack), tar,
                       shell_words(arguments),
                       shell_words(route_.command_line(R"(sh -c 'read -r unpack && eval "$unpack"')")));
  };
  enqueue({script, [this, job = order.folder, sent, done = std::move(done)](const std::string& cause,
                                                                            const std::string& /*output*/) {
             for (const auto& [path, version] : *sent) {
               if (cause.empty()) copies_[job].note_sent(path, version);
             }
             done(cause);
           }});
}

void FileTransfer::collect_outputs(const orders::Order& order, Done done) {
  const auto patterns = std::make_shared<Paths>();
  const std::filesystem::path home = job_directory(order);
  enqueue(transfer_for(
      {.from = route_.work_folder(order.folder),
       .to = home,
       .patterns = [order, patterns] { return *patterns = relative_paths(order, order.execution.writes); },
       .filter =
           [patterns](const std::string& path) {
             return std::ranges::any_of(*patterns,
                                        [&](const std::string& each) { return matches_pattern(each, path); });
           },
       .done =
           [this, job = order.folder, home, done = std::move(done)](const std::string& failure,
                                                                    const Paths& arrived) {
             for (const std::string& path : arrived)
               copies_[job].note_fetched(path, version_of(home / path).value_or(FileVersion{}), true);
             done(failure);
           }}));
}

void FileTransfer::collect_new_files(const orders::Order& order, std::function<void(const NewFiles&)> done) {
  ++listings_;
  const auto finished = [this, done = std::move(done)](const NewFiles& files) {
    --listings_;
    done(files);
  };
  enqueue({[this, job = order.folder] { return route_.pipeline(listing_script(route_.work_folder(job))); },
           [this, order, finished](const std::string& failure, const std::string& output) {
             if (!failure.empty()) return finished({failure});
             Listing listing;
             try {
               listing = parse_listing(output);
             } catch (const Error& error) {
               return finished({error.what()});
             }
             fetch_listed(order, listing, finished);
           }});
}

void FileTransfer::fetch_listed(const orders::Order& order, const Listing& listing,
                                std::function<void(const NewFiles&)> done) {
  const std::filesystem::path home = job_directory(order);
  const auto action_for = [this, job = order.folder, home](const std::string& path,
                                                           const FileVersion& theirs) {
    return copies_[job].action_for(path, theirs, version_of(home / path));
  };
  std::set<std::string> only_there;
  std::map<std::string, FileVersion> wanted;
  for (const auto& [path, version] : listing.files) {
    const NodeCopies::Action action = action_for(path, version);
    if (action != NodeCopies::Action::nothing) only_there.insert(path);
    if (action == NodeCopies::Action::fetch && accept_new_files_ && wanted.size() < most_new_files)
      wanted[path] = version;
  }
  Paths names;
  names.reserve(wanted.size());
  for (const auto& [path, version] : wanted) names.push_back(path);
  // Another node may have sent a file of the same name meanwhile.
  const auto filter = [wanted, action_for](const std::string& path) {
    return wanted.contains(path) && action_for(path, wanted.at(path)) == NodeCopies::Action::fetch;
  };
  const auto fetched = [this, job = order.folder, home, only_there, last_use = listing.last_use,
                        listed = listing.time,
                        done = std::move(done)](const std::string& failure, const Paths& arrived) mutable {
    for (const std::string& path : arrived) {
      const FileVersion ours = version_of(home / path).value_or(FileVersion{});
      copies_[job].note_fetched(path, ours, ours.seconds < listed);
      only_there.erase(path);
    }
    done({failure, {only_there.begin(), only_there.end()}, last_use});
  };
  // Ahead of the inputs of tasks that wait to start.
  queue_.push_front(
      transfer_for({route_.work_folder(order.folder), home, [names] { return names; }, filter, fetched}));
}

void FileTransfer::collect_logs(const orders::Order& order, const std::filesystem::path& spool, Done done) {
  const Paths logs{order.stem() + ".out", order.stem() + ".err"};
  enqueue(transfer_for(
      {route_.spool(), spool, [logs] { return Paths(logs); },
       [logs](const std::string& path) { return path == logs[0] || path == logs[1]; },
       [done = std::move(done)](const std::string& failure, const Paths& /*arrived*/) { done(failure); }}));
}

FileTransfer::Transfer FileTransfer::transfer_for(Fetch fetch) const {
  const auto staging = std::make_shared<std::optional<StagingFolder>>();
  const auto shared = std::make_shared<const Fetch>(std::move(fetch));
  const auto script = [this, shared, staging]() -> std::string {
    const Paths patterns = shared->patterns();
    if (patterns.empty()) return "";
    return fmt::format("{} | (cd {} && tar xof - && cat >/dev/null)",
                       route_.pipeline(pack_script(shared->from, patterns)),
                       single_quoted(staging->emplace(shared->to).path().string()));
  };
  return {script, [shared, staging](std::string failure, const std::string& /*output*/) {
            Paths arrived;
            try {
              if (failure.empty() && *staging) arrived = (*staging)->move_out(shared->filter);
            } catch (const Error& error) {
              failure = error.what();
            }
            staging->reset();
            shared->done(failure, arrived);
          }};
}

void FileTransfer::enqueue(Transfer transfer) {
  queue_.push_back(std::move(transfer));
  start_next();
}

void FileTransfer::start_next() {
  while (!process_ && !advancing_ && !queue_.empty()) {
    std::string failure;
    try {
      if (const std::string script = queue_.front().script(); !script.empty()) {
        const auto exited = [this](int status, const std::string& errors) {
          process_.reset();
          finish(status == 0 ? "" : "files could not be copied: " + errors);
          start_next();
        };
        process_.emplace(
            loop_, Spawn{{"/bin/sh"}},
            Child::Events{[this](std::string_view line) { output_.append(line) += '\n'; }, exited});
        return process_->send_last(script + '\n');
      }
    } catch (const Error& error) {
      failure = error.what();
    }
    finish(failure);
  }
}

/// What the callback queues is started only after it has returned.
void FileTransfer::finish(const std::string& failure) {
  const auto done = std::move(queue_.front().done);
  queue_.pop_front();
  advancing_ = true;
  log::failures_of([&] { done(failure, std::exchange(output_, {})); });
  advancing_ = false;
}

}  // namespace blomers::dispatch
