local w = world("w", { sky = "#406080" })
local uniforms = { kind = param("kind", { default = 0, integer = true }), zero = 0 }
if param("stage", { default = "fragment" }) == "vertex" then
  w:add(plane { size = 2, segments = 8, position = { 0, 1, 0 }, vertex_shader = "displace.vert", displacement = 0.1,
                uniforms = uniforms })
else
  w:add(plane { size = 2, position = { 0, 1, 0 }, shader = "shade.frag", uniforms = uniforms })
end
if param("post", { default = false }) then w:add(screen { shader = "post.frag" }) end
path("p", {})
