-- A typical first scene: linked portals, a mirror, glass and a point light.
local pi = math.pi
local study = world("study", { sky = "#202838" })
local beach = world("beach", { sky = gradient { "#4898f0", "#e0f0ff" }, fog = { color = "#e0f0ff", density = 0.01 } })
local boards = texture { size = 64, paint = function(u, v) return 0.5 + 0.3 * noise(8 * u // 1, 30 * v) end }
study:add(hemisphere_light { intensity = 1.2, ground = "#604030" },
          point_light { position = { 1, 2.6, 2 }, intensity = 18, color = "#ffe0c0" },
          plane { size = 10, rotation = { -pi / 2, 0, 0 }, color = "#c09060", texture = boards, uv_scale = 4 },
          plane { size = { 10, 4 }, position = { 0, 2, -3 }, color = "#8098a0" },
          box { size = { 1.4, 0.8, 0.8 }, position = { 2, 0.4, 0.5 }, color = "#704830", roughness = 0.5 },
          torus { radius = 0.25, tube = 0.08, position = { 1.6, 1.13, 0.5 }, color = "#ffc060", metalness = 1,
                  roughness = 0.4 },
          lens { shape = sphere { radius = 0.3 }, position = { 2.4, 1.1, 0.6 }, ior = 1.5 },
          plane { size = { 1.4, 2 }, position = { -2.6, 1.2, -1.5 }, rotation = { 0, 0.7, 0 }, reach = 0.01,
                  shader = "../../golden/scenes/random/mirror.frag" })
beach:add(hemisphere_light { intensity = 1.5 }, directional_light { position = { 2, 4, 1 }, intensity = 2 },
          disc { radius = 80, rotation = { -pi / 2, 0, 0 }, color = "#f0d8a0" },
          sphere { radius = 0.5, position = { 6, 0.5, 0.4 }, color = "#e04040", roughness = 0.4 })
local function create_door(position, yaw)
  return portal { shape = rectangle { size = { 1.3, 2.3 } }, position = position, rotation = { 0, yaw, 0 } }
end
link(study:add(create_door({ 0, 1.15, -2.9 }, 0)), beach:add(create_door({ 0, 1.15, 0 }, pi / 2)))
path("look", { eye = { 0.5, 1.7, 5 }, target = { 0, 1.1, 0 }, fov = 50 })
