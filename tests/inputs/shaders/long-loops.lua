local stage = param("stage", { default = "fragment", choices = { "fragment", "discarding", "vertex", "sky" } })
local uniforms = { buffer = { imageSize = param("iterations", { default = 300 }) } }
local main = world("w", { sky = stage == "sky" and { shader = "sky.frag", uniforms = uniforms } or "#000" })
if stage == "vertex" then
  main:add(plane { size = 99, lighting = "unlit", intensity = 99, vertex_shader = "vertex.vert", displacement = 0.1,
                   uniforms = uniforms })
elseif stage ~= "sky" then
  main:add(plane { size = 99, shader = stage .. ".frag", uniforms = uniforms })
end
path("p", {})
