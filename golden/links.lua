-- Goldens and properties of linked portals: view transforms, clipping, crossing and culling.
local optics, negative_test = include "optics.lua", include "negative_test.lua"
local generate_links = include "scenes/poses.lua"
local doors = "scenes/doors.lua"

case("window", { scene = "window", times = { 0, 2, 4 }, properties = { loop_closes(), no_nan() } })
case("rooms", { scene = "rooms", times = { 0, 1.2, 3.5, 5.5, 7, 8.9 }, properties = { repeatable(), no_nan() } })
case("rooms backwards", { scene = "rooms", camera = "backwards", start = 1.6 })
case("corridor", { scene = "corridor", times = { 0, 1.65 }, properties = { loop_closes(), repeatable() } })
case("corridor shallow", { scene = "corridor", depth = 2 })
case("sunbeam", { scene = "sunbeam", times = { 0, 1.5 }, properties = { repeatable(), no_nan() } })
case("sunbeam without portal light", { scene = "sunbeam", passes_light = false })
case("hall of portals", { scene = "scenes/hall.lua", max_window_levels = 9 })
negative_test("a loop that does not close", { scene = "window", duration = 7.9 }, loop_closes(), "does not close")

-- Exactness ----------------------------------------------------------------------------------------------------------

local function expect_landmark(shot, camera, point, links)
  for i = #links, 1, -1 do point = optics.apply_link(links[i][2], links[i][1], point) end
  local expected_x, expected_y = camera.project(point)
  local x, y = shot:render():changes(shot:with { hide = "landmark" }:render(), 20):center()
  expect(math.sqrt((x - expected_x) ^ 2 + (y - expected_y) ^ 2) <= 1,
         "the landmark is at (%.1f, %.1f); expected (%.1f, %.1f)",
         x, y, expected_x, expected_y)
end

property("built-in scenes do not flicker", { frames = 5, fps = 30, start = 0.3, size = "128x72", audit = false,
           sweep = { scene = { "portal", "corridor", "rooms", "sunbeam", "time-stop", "window" } } }, no_flicker())
property("a passing door frame does not flicker",
         { scene = "rooms", frames = 5, fps = 30, start = 140 / 30, audit = false }, no_flicker())
property("a flame does not flicker",
         { scene = "time-stop", camera = "within", frames = 5, start = 348 / 60, audit = false }, no_flicker())
property("occlusion in a narrowing gap does not flicker",
         { scene = "window", frames = 5, fps = 30, start = 1.4333, size = "256x144", audit = false }, no_flicker())

property("links: a landmark through two random links", { scene = "scenes/random-links.lua" }, function(shot)
  for number = 1, 25 do
    local links, landmark = generate_links(number)
    expect_landmark(shot:with { number = number },
                    optics.create_camera({ 0, 0, 4 }, { 0, 0, 0 }, 40, shot.width, shot.height),
                    landmark, links)
  end
end)

local function check_window_landmark(shot)
  local link = { { position = { 0, 1.65, 0 }, rotation = { 0, 0, 0 }, scale = 1 },
                 { position = { 0, 2.4, 0 }, rotation = { 0, math.pi, 0 }, scale = 1 } }
  expect_landmark(shot, optics.create_camera(shot:trace().camera.position, { 0, 1.3, 0 }, 45, shot.width, shot.height),
                  { -1.5, 2.9, -5 }, { link })
end
property("links: a landmark through the window",
         { scene = "scenes/altered.lua", base = "window", audit = false, landmark = true,
           sweep = { start = { 0, 2, 4 } } }, check_window_landmark)
negative_test("links: an incorrectly mapped window", { scene = "window", fault = "none", landmark = true,
                                                       sweep = { mapping = { "uv", "lookat" } } },
              check_window_landmark, "the landmark is at")

local function expect_similar(image, other, region, description)
  local worst = image:minus(other, region - other:edges(6):grow(1)).worst
  expect(worst <= 2, "%s by up to %g levels", description, worst)
end

local function check_direct_view(shot)
  expect_similar(shot:render(), shot:with { view = "virtual" }:render(), shot:silhouette("door"):shrink(1),
               "the view differs from a direct render")
end
property("links: the view equals a direct render, with fog and particles", { scene = doors }, check_direct_view)
negative_test("links: a different fog density", { scene = doors, fault_in = "fog" }, check_direct_view, "differs")

local function check_identity_link(shot)
  expect_similar(shot:render(), shot:with { effects = "off" }:render(), ~shot:rectangle(0, 0, 0, 0),
                 "the link changes the image")
end
property("links: an identity link is invisible", { scene = doors, exit = "same" }, check_identity_link)
negative_test("links: an offset link", { scene = doors, exit = "same", fault_in = "position" }, check_identity_link,
              "link changes")

local function check_exit_clipping(shot)
  local matches, reason = shot:render():matches(shot:with { hide = "obstacles" }:render(), "exact")
  expect(matches, "objects behind the exit are visible: %s", reason)
end
property("links: objects behind the exit are clipped", { scene = doors, obstacles = true }, check_exit_clipping)
negative_test("links: no clipping", { scene = doors, obstacles = true, fault_in = "clip" }, check_exit_clipping,
              "behind the exit")

-- Crossing -----------------------------------------------------------------------------------------------------------

-- The destination world is solid green, so a pixel's color identifies its world.
local function check_opening(shot)
  for _, t in ipairs(shot.times) do
    local image, opening = shot:render(t), shot:silhouette("door", t)
    local crossed = shot:trace(t).camera.world == "there"
    local green = ~image:changes(shot:with { world = "there", view = "front" }:render(), 1)
    local expected = crossed and ~shot:rectangle(0, 0, 0, 0) or opening
    expect((expected:shrink(1) - green):area() == 0 and (green - expected:grow(1)):area() == 0,
           "at %g s the destination world does not match the opening", t)
  end
end
property("links: a portal partly behind the eye", { scene = doors, exit = "plain", view = "beside" }, check_opening)
property("links: the near plane never clips a portal",
         { scene = doors, exit = "plain", view = "through", times = { 0.8, 0.95, 0.999, 1.001, 1.1 } }, check_opening)
negative_test("links: a missing portal", { scene = doors, exit = "plain", view = "beside", effects = "off" },
              check_opening, "does not match")
property("links: stopping in the plane", { scene = doors, exit = "same", view = "through",
                                           times = { 0.9997, 0.9998, 0.9999, 1, 1.0001, 1.0002, 1.0003 } }, no_jump())

property("links: two crossings within one step", { scene = doors, view = "dash" }, function(shot)
  for i, name in ipairs { "here", "there", "last" } do
    local t = 1 + 0.002 * i
    expect(shot:trace(t).camera.world == name, "at %g s the camera is in %s", t, shot:trace(t).camera.world)
  end
  expect(shot:trace(1.1).camera.world == "last", "a simulation step that contains both crossings misses one")
end)

-- Returns the worlds that the camera visits, and the first frame in each after the first. Samples 60 frames per second,
-- and every frame in and beside a step in which the world changes.
local function find_crossings(shot)
  local names = setmetatable({}, { __index = function(cache, frame)
    cache[frame] = shot:trace(frame / shot.fps).camera.world
    return cache[frame]
  end })
  local worlds, crossing_frames, step, last_frame = { names[0] }, {}, math.ceil(shot.fps / 60), shot.frames - 1
  for first = 0, last_frame, step do
    if names[math.max(first - step, 0)] ~= names[first] or names[first] ~= names[math.min(first + step, last_frame)]
      or names[first] ~= names[math.min(first + 2 * step, last_frame)] then
      for frame = first + 1, math.min(first + step, last_frame) do
        if names[frame] ~= worlds[#worlds] then
          worlds[#worlds + 1], crossing_frames[#crossing_frames + 1] = names[frame], frame
        end
      end
    end
  end
  return worlds, crossing_frames
end

local function check_crossing(shot)
  local worlds, crossing_frames = find_crossings(shot)
  local route = table.concat(worlds, " ")
  expect(route == (shot.fields.camera == "walk" and "hall garden tower table" or "hall garden"),
         "the camera visits these worlds: %s", route)
  for _, frame in ipairs(crossing_frames) do
    local times = {}
    for i = 1, 6 do times[i] = (frame + i - 4) / shot.fps end
    no_jump()(shot:with { times = times })
  end
end
property("rooms: seamless crossing", { scene = "rooms",
  sweep = { camera = { "walk", "backwards", "sideways", "slow" }, fps = { 60, 1000 } } }, check_crossing)
negative_test("rooms: a flash", { scene = "rooms", fault = "flash", camera = "backwards" }, check_crossing,
              "sudden jump")

local function check_slicing(shot)
  local full_area = shot:object("bar", 0):area()
  for _, t in ipairs { 1.3, 2, 2.6 } do
    local bar, segment_count = shot:object("bar", t), 0
    for x = 1, shot.width do
      local y = shot.height / 2
      segment_count = segment_count + (bar:contains(x, y) and not bar:contains(x - 1, y) and 1 or 0)
    end
    expect(segment_count == 2 and math.abs(bar:area() / full_area - 1) < 0.03,
           "%d segments have %.2f times the bar's area at %g s", segment_count,
           bar:area() / full_area, t)
  end
end
property("links: a straddling object is split into two segments", { scene = "scenes/slicing.lua" }, check_slicing)
negative_test("links: no slicing", { scene = "scenes/slicing.lua", slices = false }, check_slicing, "1 segments")

-- Lenses and culling -------------------------------------------------------------------------------------------------

case("lenses through a portal", { scene = doors, lenses = true, properties = { no_nan(), function(shot)
  local overlap = shot:silhouette("near-lens"):shrink(2)
  for _, name in ipairs { "near-lens", "far-lens" } do
    expect((shot:render():changes(shot:with { hide = name }:render(), 8) & overlap):area() > 100, "%s is not visible",
           name)
  end
end } })

local function check_culling(shot)
  local matches, reason = shot:render():matches(shot:with { no_culling = true }:render(), "exact")
  expect(matches, "culling changes the image: %s", reason)
end
property("culling preserves pixels",
         { start = 1.2, sweep = { scene = { "portal", "time-stop", "window", "rooms", "corridor", "sunbeam" } } },
         check_culling)
property("culling preserves pixels in lenses", { scene = doors, lenses = true }, check_culling)
