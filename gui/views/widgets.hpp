// The small widgets that the views are made of. All of them show text as plain text.
#pragma once

#include <QBoxLayout>
#include <QComboBox>
#include <QDateTimeEdit>
#include <QLabel>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QScrollArea>
#include <QSplitter>

#include "gui/model/tables/table_model.hpp"

namespace blomers::gui {

// A widget's name is for screen readers, for tests and for remembering the layout.

QLabel* make_label(const QString& text = {});
/// In bold, on one line.
QLabel* make_heading(const QString& text);
QLineEdit* make_field(const QString& name, const QString& placeholder);
QComboBox* make_combo(const QString& name, const QStringList& items = {});
QPushButton* make_button(const QString& text);
QPlainTextEdit* make_text_view(const QString& name);
/// In local time, with a calendar.
QDateTimeEdit* make_time_field(const QString& name, double time);
double time_in(const QDateTimeEdit& field);
/// Each widget with its starting size, relative to the others'.
QSplitter* make_splitter(const QString& name, Qt::Orientation orientation,
                         std::initializer_list<std::pair<QWidget*, int>> widgets);
/// Side by side; `wide` takes the room that is left.
QWidget* make_row(std::initializer_list<QWidget*> widgets, QWidget* wide);
/// One above the other; `tall` takes the room that is left.
QWidget* make_column(std::initializer_list<QWidget*> widgets, QWidget* tall);

/// Around a widget that may be larger than the room.
QScrollArea* make_scrolled(QWidget* widget);
/// Gives the page of a tab its margins.
QWidget* with_margins(QWidget* page);
/// Makes `content` all that `widget` shows.
void fill_with(QWidget& widget, QWidget* content);

/// Keeps the scroll position, and does nothing if the text is the same.
void set_text(QPlainTextEdit& reader, const QString& text);

/// Covers a widget that has nothing to show, and says why.
class Notice : public QLabel {
 public:
  explicit Notice(QWidget* covered);

  /// An empty text uncovers the widget.
  void show_text(const QString& text);

 protected:
  bool eventFilter(QObject* watched, QEvent* event) override;
};

/// One line of plain text, which is cut to fit. Its tooltip has all of it.
class ElidedLabel : public QLabel {
 public:
  explicit ElidedLabel(const QString& name);

  void show_text(const QString& text);

 protected:
  void paintEvent(QPaintEvent* event) override;
};

/// A tinted strip with a message, hidden while it has none.
class Banner : public QWidget {
 public:
  explicit Banner(const QString& name, std::initializer_list<QWidget*> buttons = {});

  void show_text(const QString& text, Tone tone = Tone::warning);

 protected:
  void paintEvent(QPaintEvent* event) override;

 private:
  QLabel* label_ = make_label();
  Tone tone_ = Tone::warning;
};

}  // namespace blomers::gui
