-- The sun is behind a glass sphere, which stands in front of a fence. With `flash`, a small square shows for one frame.
local stage = world("stage", { sky = "#405060" })
local wires = texture { size = 32, paint = function(u, v) return "#c0c0c0", math.min(u, v) < 0.15 and 1 or 0 end }
stage:add(directional_light { position = { -2, 2.2, -8 }, intensity = 5 }, bloom { strength = 0.3 },
          lens { shape = sphere { radius = 0.55 }, position = { -1.5, 0.55, -4.5 }, ior = 1.5 },
          plane { size = { 8, 2 }, position = { 0, 0, -8 }, lighting = "unlit", texture = wires,
                  uv_scale = { 120, 30 } })
if param("flash", { default = false }) then
  stage:add(plane { size = 0.2, position = { 1, 2, -4 }, lighting = "unlit",
                    visible = function(t) return math.abs(t - 2 / 30) < 0.01 end })
end
path("dolly", { eye = function(t) return { -0.4, 1.4, 0.5 - 1.4 * t } end, target = { 0.3, 1.5, -9 } })
