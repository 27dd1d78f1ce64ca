-- One of each shape and material type, under image-based lighting.
local pi = math.pi
local room = world("room", { sky = "#303844", environment = "studio" })
room:add(point_light { position = { 0, 1, 3 }, color = "#ffc080", intensity = 6, range = 8 })

local checkerboard = texture { size = 8, filter = "nearest", paint = function(u, v)
  return (math.floor(8 * u) + math.floor(8 * v)) % 2 == 0 and "#e04030" or "#f0f0f0"
end }
local bumps = texture { size = 32, data = true, paint = function(u)
  return 0.5 + 0.35 * math.sin(8 * pi * u), 0.5, 0.85
end }
local holes = texture { size = 32, paint = function(u, v)
  return "#40c060", (u - 0.5) ^ 2 + (v - 0.5) ^ 2 > 0.08 and 1 or 0
end }

for i, object in ipairs {
  sphere { radius = 0.45, color = "#ffc860", metalness = 1, roughness = 0.15 },
  sphere { radius = 0.45, color = "#c8c8d0", metalness = 1, roughness = 0.55 },
  box { size = 0.6, texture = checkerboard },
  cylinder { radius = 0.35, height = 0.7, color = "#4080e0", roughness = 0.4, normal_texture = bumps },
  torus { radius = 0.32, tube = 0.12, color = "#202020", emissive = "#e040a0" },
  plane { size = 0.8, texture = holes, double_sided = true },
  polygon { points = { { -0.4, -0.4 }, { 0.4, -0.4 }, { 0, 0 }, { 0.4, 0.4 }, { -0.4, 0.4 } }, color = "#e0e040" },
  icosahedron { radius = 0.45, color = "#80e0ff", opacity = 0.5, octahedron { radius = 0.25, color = "#ff8040" } },
} do
  object.position, object.rotation = { 1.15 * ((i - 1) % 4) - 1.725, i > 4 and -0.55 or 0.55, 0 }, { 0.4, 0.5, 0 }
  room:add(object)
end
path("front", { eye = { 0, 0, 6 }, target = { 0, 0, 0 }, fov = 26 })
