// One tab of the window.
#pragma once

#include "gui/charts/chart.hpp"
#include "gui/views/table.hpp"
#include "gui/views/view_context.hpp"

namespace blomers::gui {

class View : public QWidget {
  Q_OBJECT

 public:
  explicit View(ViewContext& context) : context_(context) {}

  /// Whether all that it shows has arrived.
  virtual bool ready() const = 0;
  /// The chart that has the focus, or else its first; null if it shows none.
  Chart* chart() const;
  /// Gives the focus to its first search field.
  void start_search();
  /// Undoes zooming and panning.
  virtual void reset_zoom() {}

 protected:
  ViewContext& context() const { return context_; }
  Session& session() const { return context_.session(); }
  void set_content(QWidget* content);
  /// Why no nodes can be shown, and what to do; empty if some can.
  QString why_no_nodes() const;
  /// Why a list that only a scheduler has cannot be shown; empty once it has `arrived`.
  QString why_no_list(const QString& things, bool arrived, const QString& error) const;
  /// Why the service's data has not arrived.
  QString why_waiting() const;

 private:
  ViewContext& context_;
};

}  // namespace blomers::gui
