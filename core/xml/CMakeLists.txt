blomers_library(xml PUBLIC blomers::core pugixml::pugixml)
