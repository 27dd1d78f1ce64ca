-- Shadows of two kinds of light, coplanar faces, a dense mesh and a portal that turns the view.
-- The path "distant" approximates "orthographic" by a narrow field of view.
local yard = world("yard", { sky = "#406080" })
local beyond = world("beyond", { sky = "#806040" })
local floor = { -math.pi / 2, 0, 0 }
yard:add(directional_light { position = { 2, 3, 1 }, intensity = 2, shadow = true, softness = 0.15 },
         point_light { position = { -2, 2, 2 }, intensity = 8, shadow = true, softness = 0.15 },
         plane { size = 7, rotation = floor, color = "#c0c0c0" },
         disc { radius = 0.7, position = { 1, 0, 2 }, rotation = floor, color = "#40c040" },
         box { size = 0.8, position = { -1, 0.8, 1 }, color = "#ff4040", roughness = 0.4 },
         torus { radius = 0.5, tube = 0.2, segments = 64, rings = 32, position = { 2, 0.8, 0 }, color = "#4040ff" })
beyond:add(box { position = { 0, 0.5, 0 }, lighting = "unlit", color = "#ffff00" },
           box { position = { 3, 1.5, 0 }, lighting = "unlit", color = "#ff00ff" }) -- behind the exit
local entry = portal { shape = rectangle { size = 2 }, position = { 0, 1, -1 } }
local exit = portal { shape = rectangle { size = 2 }, position = { 1.5, 1, 0 }, rotation = { 0, -math.pi / 2, 0 } }
link(entry, exit)
yard:add(entry)
beyond:add(exit)

local function get_eye(distance) return { 0.2 * distance, 0.5 + 0.4 * distance, 0.8944272 * distance } end
path("orthographic", { eye = get_eye(8), target = { 0, 0.5, 0 }, projection = "orthographic", height = 4 })
path("distant", { eye = get_eye(2000), target = { 0, 0.5, 0 }, fov = math.deg(2 * math.atan(2 / 2000)),
                  near = 1990, far = 2020 })
path("close", { eye = get_eye(8), target = { 0, 0.5, 0 }, fov = math.deg(2 * math.atan(2 / 8)) })
