blomers_add_all_folders()
blomers_library(formats HOT PUBLIC blomers::model PRIVATE blomers::process pugixml::pugixml)
install(DIRECTORY schemas DESTINATION "${CMAKE_INSTALL_DATADIR}/blomers")
