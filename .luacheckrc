std = "lua54"
max_line_length = 120
read_globals = { "clamp", "include", "mix", "noise", "smoothstep" }

local scene = { read_globals = {
  "ambient_occlusion",
  "bloom", "box", "cubemap", "cylinder", "decal", "depth_of_field", "directional_light", "disc", "emitter",
  "exposure", "gradient", "group", "hemisphere_light", "icosahedron", "lens", "link", "mesh", "model", "octahedron",
  "param", "particles", "path", "plane", "point_light", "polygon", "portal", "rectangle", "rgb", "screen", "sphere",
  "spot_light", "sprite", "standard", "texture", "time_field", "tone_mapping", "torus", "trail", "unlit", "world",
} }
local suite = { read_globals = {
  "case", "clean_disc", "defaults", "expect", "loop_closes", "no_flicker", "no_jump", "no_nan", "not_blank",
  "parallax", "param", "property", "repeatable", "survivor",
} }

for _, pattern in ipairs { "scenes", "golden/scenes", "bench/scenes", "example/pond.lua" } do files[pattern] = scene end
for _, pattern in ipairs { "golden/*.lua", "example/**/suite.lua", "src/tools/suite" } do files[pattern] = suite end
files["src/librender/script/sandbox.lua"] = { globals = { "math", "string", "table" } }

-- Many of these are wrong on purpose.
exclude_files = { "tests/inputs" }
