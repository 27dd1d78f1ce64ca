-- A white floor meets a wall at z = 0, under uniform light of radiance 1. A sphere floats in front of the crease.
local through = param("through", { default = "nothing" })
local yard = world("yard", {})
local room = through == "portal" and world("room", {}) or yard
room:add(hemisphere_light { ground = "#ffffff", intensity = math.pi },
         ambient_occlusion { radius = 1, strength = param("strength", { default = 1 }) },
         plane { size = 40, rotation = { -math.pi / 2, 0, 0 }, specular = 0 },
         plane { size = 40, specular = 0 },
         sphere { radius = 0.3, position = { 0.8, 2.2, 2.8 }, specular = 0 })
local opening = { shape = rectangle { size = 0.3 }, position = { -0.05, 3.3, 3.3 }, look_at = { 0, 4, 4 } }
if through == "portal" then
  opening.to = room
  yard:add(portal(opening))
elseif through == "lens" then
  yard:add(lens(opening))
end
-- The camera moves along the crease, which changes nothing but the sphere's position.
path("slide", { eye = function(t) return { t, 4, 4 } end, target = function(t) return { t, 0, 0 } end, fov = 45 })
