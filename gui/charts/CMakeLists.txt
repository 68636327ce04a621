blomers_qt_library(gui_charts PUBLIC blomers::gui_tables Qt6::Widgets PRIVATE Qt6::Charts Qt6::Svg)
