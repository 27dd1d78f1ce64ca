-- A white Lambertian sphere that fills the frame, or a post on a floor seen from above, under panorama.exr.
local stage = world("stage", { sky = "environment", environment = "panorama.exr",
                               environment_rotation = function(t) return t end })
if param("floor", { default = false }) then
  stage:add(plane { size = 40, rotation = { -math.pi / 2, 0, 0 }, specular = 0,
                    shadow_catcher = param("catcher", { default = false }) },
            box { size = { 1, 4, 1 }, specular = 0 })
  path("above", { eye = { 0, 50, 0 }, target = { 0, 0, 0 }, up = { 0, 0, -1 }, fov = 2 * math.deg(math.atan(0.1)) })
else
  stage:add(sphere { specular = 0, segments = 96, rings = 48, casts_shadow = false })
  path("front", { eye = { 0, 0, 100 }, target = { 0, 0, 0 }, fov = 2 * math.deg(math.atan(0.01)) })
end
