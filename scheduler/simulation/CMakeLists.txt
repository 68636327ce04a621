blomers_library(simulation PUBLIC blomers::outlook blomers::queue blomers::runtimes blomers::swf
                PRIVATE blomers::baselines)
