-- The built-in properties. Each takes a table of options, and returns a function that checks a shot.
local native = ...

-- The default value of an option that has no default.
local REQUIRED = {}

-- Overwrites the defaults in `options` with `overrides`, and returns `options`.
local function parse_options(name, overrides, options)
  if overrides ~= nil and (type(overrides) ~= "table" or getmetatable(overrides)) then
    error("write " .. name .. "() with parentheses")
  end
  for key, value in pairs(overrides or {}) do
    if options[key] == nil then error(("%s has no option '%s'"):format(name, key)) end
    options[key] = value
  end
  for key, value in pairs(options) do
    if value == REQUIRED then error(("%s needs '%s'"):format(name, key)) end
  end
  return options
end

local function for_each_time(check_frame)
  return function(shot)
    for _, time in ipairs(shot.times) do check_frame(shot, time) end
  end
end

function _G.not_blank(overrides)
  parse_options("not_blank", overrides, {})
  return for_each_time(function(shot, time)
    for _, image in ipairs(shot:pictures(time)) do
      expect(not image:is_flat(), "the frame at %g s is one flat color", time)
    end
  end)
end

function _G.no_nan(overrides)
  parse_options("no_nan", overrides, {})
  return for_each_time(function(shot, time)
    local is_rendered = shot.argv
    for _, image in ipairs((is_rendered and shot:with { pass = "nan" } or shot):pictures(time)) do
      local non_finite = is_rendered and native.select_pixels_by_color(image, { [0xFFFFFF] = true })
        or native.select_non_finite_pixels(image)
      expect(non_finite:area() == 0, "%d pixels are NaN or infinite at %g s, around (%.0f, %.0f)",
             non_finite:area(), time, non_finite:center())
    end
  end)
end

-- Renders a frame first in a newly loaded scene, and again after a later and an earlier frame.
local function render_twice(shot, with, time)
  native.clear_shot_cache()
  local first_images = shot:pictures(time)
  native.clear_shot_cache()
  local second_shot = shot:with(with)
  second_shot:render(time + 0.37)
  second_shot:render(time - 1 / shot.fps)
  return first_images, second_shot:pictures(time)
end

local function expect_equal_images(time, first, second)
  expect(#first == #second, "the frame at %g s is not repeatable: it has %d images, then %d", time, #first, #second)
  for i, image in ipairs(first) do
    local matches, reason = second[i]:matches(image, "exact")
    expect(matches, "the frame at %g s is not repeatable: %s", time, reason)
  end
end

function _G.repeatable(overrides)
  local with = parse_options("repeatable", overrides, { with = {} }).with
  return function(shot)
    if not shot.argv and not shot.fields.command then error("repeatable needs a scene or a command") end
    local second_run = not shot.argv and shot:with(with)
    if second_run then second_run.is_rerun = true end
    for _, time in ipairs(shot.times) do
      if second_run then
        expect_equal_images(time, shot:pictures(time), second_run:pictures(time))
      else
        expect_equal_images(time, render_twice(shot, with, time))
      end
    end
  end
end

function _G.loop_closes(overrides)
  parse_options("loop_closes", overrides, {})
  return function(shot)
    local length = shot.length or shot.fields.frames and shot.frames / shot.fps or shot.duration
    if not length or length == 0 then error("loop_closes needs frames or a duration") end

    local matches, reason = shot:render(shot.start + length):matches(shot:render(shot.start))
    expect(matches, "the loop does not close after %g s: %s", length, reason)
  end
end

function _G.no_jump(overrides)
  local options = parse_options("no_jump", overrides, { factor = 1.5, levels = 0.1 })
  return function(shot)
    local times, steps, previous_image = shot.fields.times or shot:frame_times(), {}, nil
    if #times < 3 then error("no_jump needs at least three frames") end
    for i, time in ipairs(times) do
      local image = shot:render(time)
      steps[i - 1] = previous_image and image:minus(previous_image).mean
      previous_image = image
    end
    for i, step in ipairs(steps) do
      local neighbor_step = math.max(steps[i - 1] or 0, steps[i + 1] or 0)
      -- A one-frame flash is two consecutive large steps, so each pair is also compared with the steps around it.
      local outer_step = steps[i + 1] and math.max(steps[i - 1] or 0, steps[i + 2] or 0) or neighbor_step
      local is_flash = steps[i + 1] and #steps > 2
        and math.min(step, steps[i + 1]) > 2 * options.factor * outer_step + options.levels
      expect(step <= options.factor * neighbor_step + options.levels and not is_flash,
             "a sudden jump between %g and %g s: %.2f levels on average, against %.2f for its neighbors",
             times[i], times[i + 1], step, is_flash and outer_step or neighbor_step)
    end
  end
end

local function check_range(name, options, key, min, max)
  local value = options[key]
  if type(value) == "number" and value >= min and value <= max then return end
  error(("%s: '%s' is %s; expected a number from %g to %g"):format(name, key, tostring(value), min, max))
end

-- Each frame is searched with the two before and the two after it, so only five are in memory.
function _G.no_flicker(overrides)
  local options = parse_options("no_flicker", overrides, { levels = 24, pixels = 4, motion = 0.1 })
  check_range("no_flicker", options, "levels", 0, 255)
  check_range("no_flicker", options, "motion", 0, 1)
  return function(shot)
    check_range("no_flicker", options, "pixels", 1, math.max(math.min(shot.width, shot.height) // 2, 4))
    local times = shot.fields.times or shot:frame_times()
    if #times < 3 then error(("no_flicker needs at least three frames, and the case has %d"):format(#times)) end
    local frames = { shot:render(times[1]), shot:render(times[2]), (shot:render(times[3])) }
    for i = 2, #times - 1 do
      frames[i - 3], frames[i + 2] = nil, times[i + 2] and shot:render(times[i + 2])
      local levels, x, y, size = native.find_flash(options.levels, options.pixels, options.motion * shot.height,
                                                   table.unpack(frames, i - 2, i + 2))
      if levels ~= 0 then shot:render(times[i]) end -- the report shows the last image
      expect(levels == 0, "a flash at %g s: %dx%d pixels around (%d, %d) are %.0f levels %s than before and after",
             times[i], size, size, x, y, math.abs(levels), levels > 0 and "brighter" or "darker")
    end
  end
end

-- Each landmark must appear where its position projects through the portal. Hiding the landmark reveals its pixels.
function _G.parallax(overrides)
  local options = parse_options("parallax", overrides,
                                { portal = REQUIRED, landmarks = REQUIRED, pixels = 1.5, within = 0.85 })
  return function(shot)
    local match_count = 0
    for _, name in ipairs(options.landmarks) do
      local hidden_shot = shot:with { hide = name }
      for _, time in ipairs(shot.times) do
        local expected = shot:object(name, time)
        local actual = shot:render(time):changes(hidden_shot:render(time), 2)
        local stray_area = (actual - expected:grow(options.pixels)):area()
        local interior = expected:shrink(options.pixels) & shot:silhouette(options.portal, time, options.within)
        local x, y, depth = shot:project(name, time, options.portal)
        expect(stray_area <= 0.02 * actual:area()
                 and (interior - actual):area() <= 0.1 * interior:area(),
               "no true parallax at %g s: %s projects to (%.0f, %.0f) but appears around (%.0f, %.0f)",
               time, name, x, y, actual:center())
        match_count = match_count + (depth > 0 and (interior & actual):contains(x, y) and 1 or 0)
      end
    end
    expect(match_count >= 2, "the landmarks appeared at their projected positions %d times; parallax needs 2",
           match_count)
  end
end

-- Within the fraction `within` of its outline, a portal that shares the camera must match a direct render of its world.
function _G.clean_disc(overrides)
  local options = parse_options("clean_disc", overrides,
                                { portal = REQUIRED, world = REQUIRED, within = 0.85, levels = 2 })
  return for_each_time(function(shot, time)
    local world_shot = shot:with { world = options.world }
    local disc = shot:silhouette(options.portal, time, options.within)
    local direct_image = world_shot:render(time)
    local occluded = shot:with { pass = "id" }:render(time):changes(world_shot:with { pass = "id" }:render(time))
    local unoccluded = disc - (occluded | direct_image:edges()):grow(1)
    expect(unoccluded:area() > 0.25 * disc:area(), "at %g s at most 25%% of %s shows %s", time, options.portal,
           options.world)
    local worst = shot:render(time):minus(direct_image, unoccluded).worst
    expect(worst <= options.levels, "the disc is not clean at %g s: %s differs from %s by up to %g levels",
           time, options.portal, options.world, worst)
  end)
end
