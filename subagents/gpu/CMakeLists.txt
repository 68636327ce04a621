blomers_add_all_folders()
blomers_library(gpu PUBLIC blomers::kernel PRIVATE ${CMAKE_DL_LIBS})
