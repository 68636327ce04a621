#include "gui/requests/task_output.hpp"

#include <QFile>
#include <QFileInfo>
#include <QRegularExpression>

#include "dispatch/engines/ssh/remote_spool.hpp"
#include "gui/remote/session_call.hpp"

namespace blomers::gui {
namespace {

constexpr qint64 shown_bytes = 1 << 20;

/// Drops escape sequences, and what a carriage return overwrites. Qt is slow to lay out a very long line.
QString as_shown(const QByteArray& bytes) {
  constexpr qsizetype longest_line = 4000;
  static const QRegularExpression escapes("\x1b\\[[0-9;?]*[A-Za-z]|\r+(?=\n)|\r+$");
  QStringList lines;
  for (const QString& written : QString::fromUtf8(bytes).remove(escapes).split('\n')) {
    qsizetype from = written.lastIndexOf('\r') + 1;
    do {
      lines << written.mid(from, longest_line);
      from += longest_line;
    } while (from < written.size());
  }
  return lines.join('\n');
}

/// Empty unless it is a regular file that can be read.
QByteArray bytes_of(const QString& path, qint64 from, qint64 count) {
  QFile file(path);
  return QFileInfo(path).isFile() && file.open(QIODevice::ReadOnly) && file.seek(from) ? file.read(count)
                                                                                       : QByteArray();
}

/// Of the pre or the post script, whose logs lie beside the command's.
QByteArray script_log(const QFileInfo& log, const QString& step) {
  constexpr qint64 most_bytes = 16 << 10;
  const QString path = log.path() + '/' + log.completeBaseName() + '.' + step + '.' + log.suffix();
  return bytes_of(path, std::max<qint64>(0, QFileInfo(path).size() - most_bytes), most_bytes);
}

TaskOutput read_remote_log(const QString& node, const QString& path) {
  constexpr Bytes most = kibibytes(64);
  const std::filesystem::path log = path.toStdString();
  const auto text =
      dispatch::end_of_remote_log({node.toStdString()}, log.parent_path().filename() / log.filename(), most);
  if (!text) return {.notice = "It is still on " + node + ", which ssh cannot reach from here."};
  return {
      as_shown(QByteArray::fromStdString(*text)),
      std::ssize(*text) < most.count ? "" : "This is its last 64 KiB, since it is still on " + node + '.'};
}

}  // namespace

TaskOutput read_output(const TaskRun& run, Stream stream, const TaskOutput& before) {
  const OutputFiles& files = run.files;
  if (run.attempts == 0) return {.notice = "It has run no command."};
  if (files.output.isEmpty()) return {.notice = "Only the job's owner sees its output."};
  const QString& path = stream == Stream::output ? files.output : files.errors;
  if (files.remote) return read_remote_log(run.nodes.value(0), path);
  // The spool keeps no empty log, so only a missing folder shows that it is elsewhere.
  const QFileInfo log(path);
  if (!(log.exists() ? log : QFileInfo(log.path())).isReadable())
    return {.notice = "It cannot be read from here. It is " + path + " on " + files.host + '.'};
  const qint64 size = log.size();
  if (size == before.size && size > 0 && run.state == "running") return before;
  const bool goes_on = before.size >= 0 && before.size <= size && size - before.from <= 2 * shown_bytes;
  const qint64 from = goes_on ? before.from : std::max<qint64>(0, size - shown_bytes);
  QByteArray bytes = bytes_of(path, from, size - from);
  from > 0 ? bytes.remove(0, bytes.indexOf('\n') + 1) : bytes.prepend(script_log(log, "pre"));
  return {as_shown(bytes + script_log(log, "post")),
          from > 0 ? "Its start is not shown. All of it is in " + path : "", from, size};
}

void fetch_output(Session& session, const TaskRun& run, Stream stream, const TaskOutput& before,
                  Callback<TaskOutput> reply) {
  session.run_in_background<TaskOutput>([run, stream, before] { return read_output(run, stream, before); },
                                        std::move(reply));
}

}  // namespace blomers::gui
