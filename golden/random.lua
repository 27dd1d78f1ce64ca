-- The default renderer against --plain on random scenes. Each case is one seed: choose among them with
-- --filter or --shard. The tests run the first few.
local sizes, backgrounds = { "320x180", "480x270", "211x157", "640x360" }, { [3] = "transparent", [7] = "#3060a0" }

local function matches_plain(shot)
  return shot:render():matches(shot:with { plain = true }:render())
end

for seed = 1, 2000 do
  property(("random %04d"):format(seed),
           { scene = "scenes/random.lua", seed = seed, size = sizes[seed % #sizes + 1],
             background = backgrounds[seed % 23], samples = seed % 19 == 0 and 1 or 4 }, matches_plain)
end
