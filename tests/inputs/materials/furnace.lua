-- White furnace test: under a uniform radiance of 0.5, an energy-conserving white sphere also has a radiance of 0.5.
local room = world("room", { environment = "uniform.hdr", sky = "#000" })
local albedo = param("albedo", { default = 1 })
for i, material in ipairs {
  { metalness = 1, roughness = 1 }, { metalness = 1, roughness = 0.5 }, { metalness = 1, roughness = 0 },
  { metalness = 0.5, roughness = 0.8 }, { roughness = 0.3 }, { roughness = 0.6, clearcoat = 1 },
  { sheen_color = "#fff", sheen_roughness = 0.5 }, { metalness = 1, roughness = 0.6, anisotropy = 1 },
} do
  room:add(sphere { radius = 0.45, position = { i - 4.5, 0, 0 }, material = standard(material), intensity = albedo })
end
path("p", { eye = { 0, 0, 100 }, target = { 0, 0, 0 }, fov = 2 * math.deg(math.atan(0.005)) })
