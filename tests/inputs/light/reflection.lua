-- A reflective floor, seen from (0, 1, 0) along -Z with a 90 degree field of view.
local kind = param("kind", { default = "fresnel" })
local fog = kind == "mirror" and { color = "#806040", density = 0.05 } or nil
local hall = world("hall", { sky = kind == "fresnel" and "#ffffff" or "#000000", fog = fog })
local floor = { size = 200, rotation = { -math.pi / 2, 0, 0 }, reflection = true, metalness = 1,
                roughness = param("roughness", { default = 0 }) }
path("level", { eye = { 0, 1, 0 }, target = { 0, 1, -1 }, fov = 90 })
if kind == "fresnel" then
  floor.color, floor.metalness = "#000000", 0
elseif kind == "edge" then -- a wall whose white part ends 1 m above the floor
  hall:add(plane { size = { 200, 1 }, position = { 0, 0.5, -3 }, lighting = "unlit" })
elseif kind == "mirror" then
  local red = world("red", { sky = { 2, 0, 0 } })
  hall:add(portal { shape = rectangle { size = 1.6 }, position = { -1, 1, -3 }, to = red, depth = 1 },
           plane { size = 1.6, position = { 1.2, 1, -3.5 }, lighting = "unlit" },
           lens { shape = rectangle { size = 1.6 }, position = { 1, 1, -3 }, color = { 0, 0.5, 0 } })
  if param("twin", { default = false }) then -- the same objects below an absent floor
    hall:add(portal { shape = rectangle { size = 1.6 }, position = { -1, -1, -3 }, to = red },
             plane { size = 1.6, position = { 1.2, -1, -3.5 }, lighting = "unlit" },
             lens { shape = rectangle { size = 1.6 }, position = { 1, -1, -3 }, color = { 0, 0.5, 0 } })
    floor.visible = false
  end
end
hall:add(plane(floor))
