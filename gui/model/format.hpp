// Formats values, times and users' text for the screen, tooltips and CSV.
#pragma once

#include <QString>
#include <QStringList>
#include <string_view>

#include "reports/fields.hpp"

namespace blomers::gui {

using reports::Unit;

QString to_qt(std::string_view text);
QStringList to_qt_list(const std::vector<std::string>& texts);

/// "12%", "3.5 GiB", "1h 02m".
QString format_value(double value, Unit unit);

/// "1 Gbit/s", as links are sold.
QString format_link_speed(double bytes_per_second);

/// Coarse, so that it does not change at each refresh: "40 s", "12 min", "5 h", "3 days".
QString format_age(double seconds);

/// Local time, with the date unless it is the day of `now`. Both are Unix seconds.
QString format_time(double time, double now);

QString capitalised(const QString& words);

/// Names often differ only at their ends, so one that is too long loses its middle. A phrase loses its end.
Qt::TextElideMode elide_mode_for(const QString& text);

/// "1 node", "3 nodes".
QString counted(qsizetype count, const QString& noun);

/// Escapes `text`, since Qt renders a tooltip as HTML if it looks like HTML.
QString plain_tooltip(const QString& text);

/// The key for a natural sort: "n2" before "N10".
QString natural_key(const QString& name);

/// A text field, quoted if need be, that a spreadsheet will not take for a formula.
QString csv_text(const QString& text);
QString csv_number(std::optional<double> value);
/// ISO 8601, in UTC.
QString csv_time(double time);
QString csv_line(const QStringList& fields);

}  // namespace blomers::gui
