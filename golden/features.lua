-- Goldens for materials and motion blur, and negative tests for the built-in properties.
local negative_test = include "negative_test.lua"

case("materials", { scene = "scenes/materials.lua", size = "480x270", properties = { no_nan() } })
case("materials on transparent background",
     { scene = "scenes/materials.lua", background = "transparent", exposure = -1 })
case("motion blur", { scene = "corridor", depth = 2, motion_blur = 0.3, size = "160x90" })

negative_test("a NaN", { shader = "scenes/not-a-number.frag" }, no_nan(), "NaN")
negative_test("a blank frame", { scene = "scenes/slicing.lua", hide = "bar" }, not_blank(), "one flat")
negative_test("an unrepeatable frame", { scene = "time-stop" }, repeatable { with = { seed = 1 } }, "not repeatable")

-- A glint on the silhouette of a glass sphere, with bloom, in a slow dolly.
local glint = { scene = "scenes/glint.lua", size = "240x136", fps = 30, frames = 12, audit = false }
property("a glint does not flicker", glint, no_flicker(), repeatable())
negative_test("a local flash", { scene = glint.scene, size = glint.size, fps = 30, frames = 5, flash = true },
              no_flicker(), "brighter")
