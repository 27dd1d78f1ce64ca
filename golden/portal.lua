-- Goldens and properties of the portal scene.
local optics, negative_test = include "optics.lua", include "negative_test.lua"
local sizes = { size = { "640x360", "844x390", "390x844" } }

case("portal", { times = { 0, 4, 11, 13.5 }, swirl = 1.5, properties = { not_blank(), no_nan(), repeatable() } })
case("portal swirl", { sweep = { swirl = { 0, 2 } }, start = 1 })
case("portal night", { world = "night", camera = "turntable", zoom = 0.5, elevation = 4 })
case("portal portrait", { size = "195x422", start = 0.5 })
case("portal passes", { sweep = { pass = { "depth", "normal", "id" } }, size = "160x90", max_window_levels = 9 })
case("portal split", { effects = "split" })
case("portal uv against the golden", { mapping = "uv", swirl = 1.5, times = { 0 }, golden = "portal",
                                       must_fail = "the door has no parallax" })
property("portal plays smoothly", { frames = 12, size = "160x90" }, no_jump())

local sway_times = { 0, 2, 4.5, 10.3, 13.5 }
local check_parallax = parallax { portal = "door", landmarks = { "planet", "crystal-2", "crystal-4", "crystal-6" } }
property("portal 1: parallax", { swirl = 0, times = sway_times, sweep = sizes }, check_parallax)
negative_test("portal 1: no parallax", { swirl = 0, times = sway_times, sweep = { mapping = { "uv", "lookat" } } },
              check_parallax, "no true parallax")

local check_clean_disc = clean_disc { portal = "door", world = "night" }
local function check_rim(shot)
  local t = shot.time
  local image, direct = shot:render(), shot:with { world = "night" }:render()
  local camera = optics.create_camera(shot:trace().camera.position, { 0, 1.2, 0 }, 42, shot.width, shot.height)
  local rim = shot:silhouette("door", t, 0.93) - shot:silhouette("door", t, 0.85)
  local unoccluded, count = rim - (shot:object("arch") | shot:object("sparks") | direct:edges()):grow(1), 0
  for y = 0.5, shot.height, 2 do
    for x = 0.5, shot.width, 2 do
      local background = unoccluded:contains(x, y) and optics.decode_pixel(direct, x, y)
      if background then
        local ray = camera.get_ray(x, y)
        local hit = optics.add_scaled(camera.eye, ray, (0.01 - camera.eye[3]) / ray[3])
        local r = optics.distance(hit, { 0, 1.4, 0.01 }) / 1.08
        local expected = optics.add_scaled(background, { 0.9, 0.7, 1 }, 1.5 * smoothstep(0.85, 1, r))
        local error_levels = optics.compute_pixel_error(image, x, y, expected)
        expect(error_levels <= 3, "the rim's color at (%g, %g) is %.0f levels from the formula for r = %.3f", x, y,
               error_levels, r)
        count = count + 1
      end
    end
  end
  expect(count > 300, "only %d pixels of the rim could be checked; expected over 300", count)
end
property("portal 2: clean disc", { swirl = 0, times = { 2, 11 }, sweep = sizes }, check_clean_disc, check_rim)
negative_test("portal 2: tinted disc", { scene = "portal", fault = "tinted-door", swirl = 0 }, check_clean_disc,
              "not clean")
negative_test("portal 2: asymmetric rim", { scene = "portal", fault = "asymmetric-rim", swirl = 0 }, check_rim,
              "the rim's color")

local function check_sharp_center(shot)
  local center, unswirled = shot:silhouette("door", 0, 0.45):shrink(1), shot:with { swirl = 0 }
  local ring, previous = shot:silhouette("door", 0, 0.85) - center, 0
  for _, swirl in ipairs { 0.5, 1, 2 } do
    local image = shot:with { swirl = swirl }:render(0)
    expect(image:minus(unswirled:render(0), center).worst == 0, "swirl %g changes the center", swirl)
    local distortion = image:minus(unswirled:render(0), ring).mean
    expect(distortion > 1.3 * previous, "the distortion does not grow at swirl %g", swirl)
    previous = distortion
  end
  -- The glow has a period of pi / 2 seconds, so it differs most after half a period.
  local half_period, full_period = shot:render(math.pi / 4), shot:render(math.pi / 2)
  local first = shot:render(0)
  expect(half_period:minus(first, ring).mean > 1.5 * full_period:minus(first, ring).mean,
         "the swirl does not rotate over time")
end
local fixed_fields = { camera = "scenes/fixed-camera.lua", swirl = 2,
                       hide = { "crystal-2", "crystal-3", "crystal-4", "crystal-5" } }
fixed_fields.sweep = sizes
property("portal 3: sharp center", fixed_fields, check_sharp_center)
negative_test("portal 3: swirling center", { scene = "portal", fault = "swirling-center" }, check_sharp_center,
              "changes the center")
negative_test("portal 3: no swirl", { scene = "portal", fault = "no-swirl" }, check_sharp_center, "does not grow")

local function check_additive_sparks(shot)
  local sparkless = shot:with { hide = "sparks" }
  local change = shot:render():minus(sparkless:render())
  expect(change.min >= 0, "the sparks darken a pixel by %g levels", -change.min)
  expect(change.max > 50, "the sparks add no light")
  expect(shot:with { pass = "depth" }:render():minus(sparkless:with { pass = "depth" }:render()).worst == 0,
         "the sparks write depth")
end
property("portal 4: sparks only add light", { start = 1, sweep = sizes }, check_additive_sparks)
negative_test("portal 4: dark sparks", { scene = "portal", fault = "dark-sparks" }, check_additive_sparks, "darken")
negative_test("portal 4: opaque sparks", { scene = "portal", fault = "opaque-sparks" }, function(shot)
  check_additive_sparks(shot:with { hide = "door", background = "#404040" })
end, "write depth")
