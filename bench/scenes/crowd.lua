-- Many small objects, every tenth of which is animated.
local count = param("objects", { default = 5000, min = 1, max = 200000, integer = true })
local town = world("town", { sky = gradient { "#4878c8", "#d0e0f0" } })
town:add(hemisphere_light { ground = "#605040", intensity = 1.5 },
         directional_light { position = { 2, 4, 3 }, intensity = 2 },
         disc { radius = 200, rotation = { -math.pi / 2, 0, 0 }, color = "#a0a090" })

local grid_size, shapes = math.ceil(math.sqrt(count)), { box, octahedron, icosahedron }
for i = 0, count - 1 do
  local x, z, tilt = 60 * (i % grid_size / grid_size - 0.5), 60 * (i // grid_size / grid_size - 0.5), math.random()
  town:add(shapes[i % 3 + 1] {
    position = { x, 0.3, z }, scale = 22 / grid_size, color = { math.random(), math.random(), math.random() },
    rotation = i % 10 == 0 and function(t) return { tilt, t, 0 } end or { tilt, 0, 0 },
  })
end
path("over", { eye = function(t) return { 10 * math.sin(t / 4), 22, 42 } end, target = { 0, 0, 3 } })
