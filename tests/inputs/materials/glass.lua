-- A glass slab, rotated by 45 degrees, in front of a wall that is white where x > 0. One pixel is 1 cm.
local room = world("room", { sky = "#000" })
local function get_param(name, default) return param(name, { default = default }) end
room:add(plane { size = 4, position = { 2, 0, -3 }, lighting = "unlit" },
         plane { size = 4, rotation = { 0, math.pi / 4, 0 }, transmission = 1, ior = 1.5, specular = 0,
                 roughness = get_param("roughness", 0), thickness = get_param("thickness", 0),
                 attenuation_color = { 1, 0.5, 0.25 }, attenuation_distance = 0.5,
                 dispersion = get_param("dispersion", 0) })
path("p", { eye = { 0, 0, 100 }, target = { 0, 0, 0 }, fov = 2 * math.deg(math.atan(0.005)) })
