blomers_library(drmaa_engine
  PUBLIC blomers::batch_engine
  PRIVATE blomers::drmaa_protocol blomers::shell ${CMAKE_DL_LIBS})
