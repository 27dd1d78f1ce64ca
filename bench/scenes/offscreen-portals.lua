-- The portal scene, with portals behind the camera.
local first_world
local declare_world = world
function _G.world(...)
  local result = declare_world(...)
  first_world = first_world or result
  return result
end
include "portal.lua"

for i = 1, param("portals", { default = 50, min = 0, max = 1000, integer = true }) do
  first_world:add(portal { position = { i - 25, 1.5, 30 }, rotation = { 0, math.pi, 0 }, to = "night" })
end
