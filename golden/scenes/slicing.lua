-- A 2 m bar enters a portal at x = -1 and exits another at x = 2, in a nearly orthographic side view.
local stage = world("stage")
local function add_portal(x, yaw)
  return stage:add(portal { shape = disc { radius = 0.5 }, position = { x, 0, 0 }, rotation = { 0, yaw, 0 },
                            depth = 1 })
end
link(add_portal(-1, -math.pi / 2), add_portal(2, math.pi / 2))
stage:add(box { name = "bar", size = { 2, 0.4, 0.01 }, lighting = "unlit",
                crosses = param("slices", { default = true }),
                position = function(t) return { t - 3, 0, 0 } end })
path("side", { eye = { 0, 0, 1000 }, target = { 0, 0, 0 }, fov = 0.35, near = 900, far = 1100 })
