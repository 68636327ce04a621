blomers_qt_library(gui_model PUBLIC Qt6::Core blomers::model blomers::reports PRIVATE blomers::wire)
