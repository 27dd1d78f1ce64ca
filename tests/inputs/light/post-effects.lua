-- Unlit planes on black, seen directly or through a portal. At 400x200, one meter at depth 5 is 20 pixels.
local effect, has_portal = param("effect", { default = "none" }), param("portal", { default = false })
local near, far = world("near", { sky = "#000" }), world("far", { sky = "#000" })
local target_world = has_portal and far or near
if has_portal then near:add(portal { shape = rectangle { size = 100 }, position = { 0, 0, -1 }, to = far }) end
target_world:add(plane { size = 1, position = { -5, 0, -5 }, lighting = "unlit", intensity = 5 },
          plane { size = 4, position = { 20, 0, -20 }, lighting = "unlit", intensity = 0.9 })
if effect == "bloom" then near:add(bloom { strength = 0.25, threshold = 1, radius = 0.1 }) end
if effect == "focus" then near:add(depth_of_field { focus = param("focus", { default = 5 }), blur = 0.04 }) end
if effect == "blur" then near:add(screen { shader = "blur.frag" }) end
path("p", { eye = { 0, 0, 0 }, target = { 0, 0, -1 }, fov = 90 })
