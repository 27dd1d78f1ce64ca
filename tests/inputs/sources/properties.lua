-- Each property on images that satisfy it, and on images that violate it.
local function test_property(name, check_shot, valid, invalid, message)
  property(name, valid, check_shot)
  invalid.must_fail, invalid.fails_with = "its images are invalid", message
  property(name .. " broken", invalid, check_shot)
end
local function copy_command(path) return { command = { "sh", "-c", "cp " .. path .. ' "$0/a.png"', "{out}" } } end

test_property("not_blank", not_blank(), { images = "frames" }, { images = "blank" }, "flat")
test_property("no_nan", no_nan(), { images = "light.exr" }, { images = "nan.pfm" }, "NaN")
test_property("no_jump", no_jump(), { images = "frames" }, { images = "blank" }, "jump")
test_property("no_flicker", no_flicker(), { images = "frames" }, { images = "blank" }, "darker")
test_property("loop_closes", loop_closes(), { images = "loop" }, { images = "frames" }, "does not close")
test_property("repeatable", repeatable(), copy_command "frames/00000.png",
     copy_command "frames/0000$(echo >> runs; wc -l < runs).png", "not repeatable")
test_property("custom", function(shot)
  expect(shot.width == 64 and shot:render():statistics(shot:rectangle(0, 0, 64, 8)).blue > 200, "no sky")
end, { images = "frames/00000.png" }, { images = "blank/00003.png" }, "no sky")
