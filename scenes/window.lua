-- A framed window in a quiet room looks out on a hundred creatures.
local pi = math.pi
local doorway, surfaces, props = include "parts/doorway.lua", include "parts/surfaces.lua", include "parts/props.lua"

local mapping = param("mapping", { default = "screen", choices = { "screen", "uv", "lookat" },
                                   help = "how the window samples its view; only screen is correct" })

local room = world("room", { sky = "#2c3a4a" })
room:add(hemisphere_light { name = "room-light", color = "#d0d4f0", ground = "#c09878", intensity = 2.4 },
         spot_light { name = "lamp", color = "#ffe0b8", intensity = 46, position = { 3, 4.6, 3.4 },
                      target = { 0, 1, -0.5 }, angle = 0.7, penumbra = 0.9, shadow = true, softness = 0.08 },
         plane(surfaces.planks { name = "floor", size = { 40, 20 }, position = { 0, 0, 7 },
                                 rotation = { -pi / 2, 0, 0 },
                                 uv_scale = { 40, 8 }, color = "#b08860", roughness = 0.5 }),
         plane { name = "wall", size = { 40, 8 }, position = { 0, 4, -3 }, color = "#588088" },
         ambient_occlusion { name = "occlusion", radius = 0.6, strength = 1.4 })
local ivory, panels, books = standard { color = "#d8d0c0" }, {}, {}
for i = -10, 10 do panels[#panels + 1] = { 0.9 * i, 0.55, -2.96 } end
room:add(group { name = "wainscot",
  box { size = { 40, 1.1, 0.04 }, position = { 0, 0.55, -2.98 }, material = ivory },
  box { size = { 0.1, 1.1, 0.06 }, material = ivory, instances = panels },
  box { size = { 40, 0.14, 0.14 }, material = ivory, instances = { { 0, 0.07, -2.95 }, { 0, 1.1, -2.95 } } },
})
for i = 0, 26 do
  local height = 0.26 + 0.14 * noise(5 * i)
  books[i + 1] = { position = { i % 9 * 0.125 - 0.5, 0.65 + i // 9 * 0.55 + height / 2, 0.04 },
                   scale = { 1, height, 1 },
                   color = ({ "#a03830", "#d0a050", "#305880", "#e0d8c0", "#406848" })[i * 7 % 5 + 1] }
end
room:add(group { name = "bookcase", position = { -3.7, 0, -2.6 },
  box { size = { 0.06, 2.3, 0.4 }, color = "#5a3824", instances = { { -0.65, 1.15, 0 }, { 0.65, 1.15, 0 } } },
  box { size = { 1.36, 0.05, 0.42 }, color = "#5a3824",
        instances = { { 0, 0.1, 0 }, { 0, 0.62, 0 }, { 0, 1.17, 0 }, { 0, 1.72, 0 }, { 0, 2.3, 0 } } },
  box { size = { 0.11, 1, 0.26 }, instances = books },
})
room:add(group { name = "plant", position = { 3.2, 0, -1.6 },
  cylinder { radius = 0.22, top_radius = 0.32, height = 0.5, segments = 12, flat = true, position = { 0, 0.25, 0 },
             color = "#b86040" },
  props.trees(nil, { { 0, 0, 0.52 } }, "#307840", "#68a040"),
})
for side = -1, 1, 2 do
  room:add(group { name = side < 0 and "left-leg" or "right-leg", position = { 1.1 * side, 0, 0 },
    box { size = { 0.1, 0.6, 0.1 }, position = { 0, 0.3, 0 }, color = "#4a3226" },
    box { size = { 0.14, 0.08, 0.8 }, position = { 0, 0.04, 0 }, color = "#4a3226" },
  })
end

local horizon, glow, zenith, highlight = rgb "#ffd0a0", rgb "#e88aa8", rgb "#3c5cc0", rgb "#fff0e0"
local dusk = cubemap { size = 64, paint = function(x, y, z)
  local sky = mix(mix(horizon, glow, smoothstep(0, 0.14, y)), zenith, smoothstep(0.06, 0.5, y))
  local cloud = smoothstep(0.55, 0.85, noise(4 * x, 16 * y, 4 * z)) * smoothstep(0.02, 0.12, y)
  return mix(sky, highlight, math.max(0.7 * cloud, smoothstep(0.994, 1, -0.72 * x + 0.55 * y - 0.423 * z)))
end }
local field = world("field", { sky = dusk, fog = { color = "#ffd0a0", density = 0.007 } })
field:add(hemisphere_light { name = "dusk", color = "#e8dcff", ground = "#a09060", intensity = 2 },
          directional_light { name = "sun", color = "#ffd8a0", intensity = 5.5, position = { -0.72, 0.55, -0.42 },
                              shadow = true, softness = 0.04 },
          disc { name = "grass", radius = 150, segments = 24, rotation = { -pi / 2, 0, 0 }, color = "#5c9040" },
          props.hills("hills", 90, 9, "#687098"),
          props.trees("trees", { { -24, -48, 2 }, { -9, -52, 1.7 }, { 13, -50, 2.1 }, { 28, -30, 2 }, { -28, -22, 2 } },
                      "#407840", "#88a038"))

field:add(include "parts/creatures.lua")

local outside = field:add(portal { name = "outside", position = { 0, 2.4, 0 }, rotation = { 0, pi, 0 } })
room:add(doorway { name = "window", width = 3, height = 1.9, bar = 0.12, sill = true, color = { 1, 0.8, 0.6 },
                   position = { 0, 1.65, 0 }, to = outside, mapping = mapping, passes_light = true })

path("stroll", { world = room, target = { 0, 1.3, 0 }, fov = 45, far = 300, loop = true, curve = "smooth", keys = {
  { t = 0, eye = { 0, 1.9, 5.2 } }, { t = 2, eye = { 2.4, 1.9, 4.2 } }, { t = 4, eye = { 0, 1.8, 2.6 } },
  { t = 6, eye = { -2.4, 1.7, 4.2 } }, { t = 8, eye = { 0, 1.9, 5.2 } },
} })
