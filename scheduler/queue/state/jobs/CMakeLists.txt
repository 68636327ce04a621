blomers_library(queued_jobs PUBLIC blomers::problem_conversion)
