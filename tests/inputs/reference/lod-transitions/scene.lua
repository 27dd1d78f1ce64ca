-- A glossy sphere, an icosahedron and a lens grow through every size at which the optimizer may switch paths.
local w = world("w", { sky = gradient { "#102040", "#80a0c0" } })
local function get_radius(t) return 0.05 + 0.25 * t end
w:add(hemisphere_light {}, directional_light { position = { 1, 2, 3 }, intensity = 3 },
      point_light { position = { 0, 3, 1 }, intensity = 20, range = 7 },
      plane { size = 40, rotation = { -math.pi / 2, 0, 0 }, color = "#808070" },
      sphere { radius = get_radius, position = { -2, 1, 0 }, roughness = 0.2, color = "#802020" },
      icosahedron { radius = get_radius, position = { 0, 1, -2 }, roughness = 0.6, color = "#208040" },
      lens { shape = sphere { radius = get_radius }, position = { 2, 1, 0 }, reach = 0.06 })
path("p", {})
