-- The project's own goldens, and the properties of its scenes.
defaults { size = "320x180" }

include "portal.lua"
include "time-stop.lua"
include "links.lua"
include "features.lua"
include "light.lua"

survivor("window: hide outside", "an exit draws nothing")
survivor("scenes/doors.lua: hide exit", "an exit draws nothing")
survivor("scenes/doors.lua: hide obstacles", "the exit clips them, so they are never visible")
survivor("scenes/slicing.lua: slip time", "its property holds at any time")
for _, name in ipairs { "glass-sphere", "hall", "materials", "random-links" } do
  survivor("scenes/" .. name .. ".lua: slip time", "the scene is static")
end
