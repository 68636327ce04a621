blomers_library(reports PUBLIC blomers::core)
install(FILES statistics.xsd DESTINATION "${CMAKE_INSTALL_DATADIR}/blomers")
blomers_add_all_folders()
