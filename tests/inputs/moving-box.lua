-- The cheapest scene whose frames all differ, for tests of files, jobs and goldens.
local stage = world("stage", { sky = "#203040" })
stage:add(box { lighting = "unlit", color = { param("red", { default = 0.5 }), 0.5, 0 },
                position = function(t) return { math.sin(4 * t), 1, 0 } end })
path("front", {})
