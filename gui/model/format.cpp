#include "gui/model/format.hpp"

#include <QDateTime>
#include <algorithm>
#include <array>
#include <cmath>

#include "core/clock.hpp"
#include "core/text.hpp"

namespace blomers::gui {
namespace {

QString three_digits(double value) {
  return std::abs(value) >= 100 ? QString::number(value, 'f', 0) : QString::number(value, 'g', 3);
}

}  // namespace

QString to_qt(std::string_view text) {
  return QString::fromUtf8(text.data(), static_cast<qsizetype>(text.size()));
}

QStringList to_qt_list(const std::vector<std::string>& texts) {
  QStringList list;
  for (const std::string& text : texts) list << to_qt(text);
  return list;
}

QString format_value(double value, Unit unit) {
  constexpr double most_bytes = 9e18;
  switch (unit) {
    case Unit::share:
      return three_digits(std::round(value * 1000) / 10) + '%';
    case Unit::bytes:
      return to_qt(format_bytes({std::llround(std::clamp(value, -most_bytes, most_bytes))}));
    case Unit::bytes_per_second:
      return to_qt(format_rate({value}));
    case Unit::per_second:
      return three_digits(value) + "/s";
    case Unit::seconds:
      return to_qt(format_duration(Seconds{value}));
    case Unit::celsius:
      return three_digits(value) + " °C";
    case Unit::watts:
      return three_digits(value) + " W";
    case Unit::hertz:
      return three_digits(value / 1e9) + " GHz";
    default:
      return three_digits(std::round(value * 100) / 100);
  }
}

QString format_link_speed(double bytes_per_second) {
  constexpr std::array prefixes{"", "k", "M", "G", "T"};
  double bits = bytes_per_second * 8;
  std::size_t prefix = 0;
  for (; bits >= 1000 && prefix + 1 < prefixes.size(); ++prefix) bits /= 1000;
  return QString("%1 %2bit/s").arg(three_digits(bits), prefixes.at(prefix));
}

QString format_age(double seconds) {
  const auto whole = static_cast<qint64>(std::clamp(seconds, 0.0, 1e12));
  if (whole < 60) return QString("%1 s").arg(whole);
  if (whole < 7200) return QString("%1 min").arg(whole / 60);
  return whole < 172'800 ? QString("%1 h").arg(whole / 3600) : counted(whole / 86400, "day");
}

QString format_time(double time, double now) {
  const QDateTime moment = QDateTime::fromSecsSinceEpoch(std::llround(time));
  const QDate today = QDateTime::fromSecsSinceEpoch(std::llround(now)).date();
  if (moment.date() == today) return moment.toString("HH:mm:ss");
  return moment.toString(moment.date().year() == today.year() ? "d MMM HH:mm" : "d MMM yyyy HH:mm");
}

QString capitalised(const QString& words) {
  return words.left(1).toUpper() + words.mid(1);
}

Qt::TextElideMode elide_mode_for(const QString& text) {
  return text.contains(' ') ? Qt::ElideRight : Qt::ElideMiddle;
}

QString counted(qsizetype count, const QString& noun) {
  return to_qt(blomers::counted(count, noun.toStdString()));
}

QString plain_tooltip(const QString& text) {
  if (text.isEmpty()) return {};
  const bool wraps =
      std::ranges::any_of(text.split('\n'), [](const QString& line) { return line.size() > 80; });
  return QString("<p style='white-space:%1'>").arg(wraps ? "pre-wrap" : "pre") + text.toHtmlEscaped() +
         "</p>";
}

QString natural_key(const QString& name) {
  constexpr qsizetype widest_number = 12;
  QString key;
  for (qsizetype at = 0; at < name.size();) {
    qsizetype end = at;
    while (end < name.size() && name[end].isDigit()) ++end;
    if (end == at) {
      key += name[at++].toCaseFolded();
    } else {
      key += name.mid(at, end - at).rightJustified(widest_number, '0');
      at = end;
    }
  }
  return key;
}

QString csv_text(const QString& text) {
  return to_qt(csv_field(text.toStdString()));
}

QString csv_number(std::optional<double> value) {
  return value ? QString::number(*value, 'g', 15) : QString();
}

QString csv_time(double time) {
  return to_qt(format_timestamp(from_unix_seconds(time)));
}

QString csv_line(const QStringList& fields) {
  return fields.join(',') + "\r\n";
}

}  // namespace blomers::gui
