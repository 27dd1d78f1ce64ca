-- A moving box. Frames 20 to 23, at 60 per second, each print more than a pipe's capacity. Only motion blur's subframes
-- print, because the job evaluates each frame's own time before it starts.
local function get_position(t)
  local frame = 60 * t
  if frame > 19.5 and frame < 23.5 and math.abs(frame % 1 - 0.5) < 0.49 then
    for _ = 1, 100 do print(("x"):rep(100)) end
  end
  return { 3 * t - 1, 1, 0 }
end
world("w"):add(box { lighting = "unlit", position = get_position, crosses = false })
path("p", {})
