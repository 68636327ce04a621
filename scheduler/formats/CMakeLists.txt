blomers_library(formats HOT PUBLIC blomers::model PRIVATE pugixml::pugixml)
add_subdirectory(foreign)
install(DIRECTORY schemas DESTINATION "${CMAKE_INSTALL_DATADIR}/blomers")
