-- Goldens and properties of the time-stop scene.
local optics, negative_test = include "optics.lua", include "negative_test.lua"
local center, radius, frozen_time = { 0.2, 0.9, 0 }, 2.1, 2.5

case("time-stop", { scene = "time-stop", size = "480x270", times = { 0.2, 0.55, frozen_time, 5.3, 6 },
                    properties = { not_blank(), no_nan(), repeatable() } })
case("time-stop frozen", { scene = "time-stop", start = frozen_time, sweep = { refraction = { 0, 3 } } })
case("time-stop gray off", { scene = "time-stop", start = frozen_time, gray = false })
case("time-stop from inside", { scene = "time-stop", start = frozen_time, camera = "within" })

local function fixed_fields(fields)
  fields.scene, fields.camera = fields.scene or "time-stop", "fixed"
  fields.start, fields.size = frozen_time, "800x450"
  return fields
end

local function check_desaturation(shot)
  local inside, image = shot:silhouette("sphere"), shot:render()
  local change = image:minus(shot:with { gray = false }:render(), ~inside:grow(1)).worst
  expect(change == 0, "gray changes the outside by %g levels", change)
  local color = image:statistics(shot:silhouette("sphere", frozen_time, 0.6))
  expect(color.blue > color.green and color.green > color.red and color.blue < 2.2 * color.red,
         "the inside of the sphere is not blue-gray")
end
property("time-stop 1: only the inside is desaturated", fixed_fields { hide = "clock" }, check_desaturation)
negative_test("time-stop 1: desaturated outside", fixed_fields { fault = "gray-outside", hide = "clock" },
              check_desaturation, "the outside")

-- Returns a function of a pixel's column and row that calls optics.decode_pixel once for each pixel.
local function create_decoder(image, width)
  local colors = {}
  return function(x, y)
    local index = y * width + x
    if colors[index] == nil then colors[index] = optics.decode_pixel(image, x, y) or false end
    return colors[index]
  end
end

local function sample_bilinear(decode_pixel, x, y, channel)
  local weight_x, weight_y, left, top = (x - 0.5) % 1, (y - 0.5) % 1, (x - 0.5) // 1, (y - 0.5) // 1
  local a, b = decode_pixel(left, top), decode_pixel(left + 1, top)
  local c, d = decode_pixel(left, top + 1), decode_pixel(left + 1, top + 1)
  if not (a and b and c and d) then return nil end
  return (1 - weight_y) * (a[channel] + weight_x * (b[channel] - a[channel]))
    + weight_y * (c[channel] + weight_x * (d[channel] - c[channel]))
end

-- Returns the sphere's normal at a pixel, and 1 minus its cosine to the eye. Returns nil below the floor.
local function intersect_sphere(camera, x, y)
  local ray, to_center = camera.get_ray(x, y), optics.add_scaled(center, camera.eye, -1)
  local t_closest = optics.dot(to_center, ray)
  local distance = t_closest - math.sqrt(radius ^ 2 - optics.dot(to_center, to_center) + t_closest ^ 2)
  local hit = optics.add_scaled(camera.eye, ray, distance)
  if hit[2] < 0.05 then return nil end
  local normal = optics.normalize(optics.add_scaled(hit, center, -1))
  return normal, 1 + optics.dot(normal, ray)
end

local dispersions = { 1.15, 1, 0.85 }

-- Returns the sphere's expected linear color at a pixel, from a render of the arena without the sphere. Returns nil
-- where tone mapping compresses the background.
local function compute_sphere_color(shot, camera, background, x, y, normal, f)
  local strength, c = shot.fields.refraction * (0.03 + 0.09 * f ^ 2), {}
  local shift_x = strength * optics.dot(normal, camera.right) * shot.width
  local shift_y = strength * optics.dot(normal, camera.up) * shot.height
  for channel, dispersion in ipairs(dispersions) do
    c[channel] = sample_bilinear(background, x - dispersion * shift_x, y + dispersion * shift_y, channel)
    if not c[channel] then return nil end
  end
  local l = optics.dot(c, { 0.299, 0.587, 0.114 })
  c = optics.scale(shot.fields.gray and optics.scale({ 0.62, 0.78, 1.1 }, 0.85 * l / (1 + l)) or c, 0.7 + 0.2 * (1 - f))
  c = optics.add_scaled(c, { 1, 0.78, 0.4 }, 1.3 * f ^ 4)
  return optics.add_scaled(c, { 0.9, 0.7, 0.35 }, 0.05 * f ^ 2 * (0.5 + 0.5 * math.sin(26 * f + 1.5 * frozen_time)))
end

local offsets = { { 0, 0 }, { 0.2, 0 }, { -0.2, 0 }, { 0, 0.2 }, { 0, -0.2 } }

-- Returns the error in levels of a pixel on the sphere, or nil where the expected color is unknown. The sphere's facets
-- move a lookup by a fraction of a pixel, so this tries each of `offsets`.
local function compute_formula_error(shot, camera, image, background, x, y)
  local normal, f = intersect_sphere(camera, x, y)
  local error_levels
  for i = 1, normal and #offsets or 0 do
    local color = compute_sphere_color(shot, camera, background, x + offsets[i][1], y + offsets[i][2], normal, f)
    if not color then return nil end
    if (error_levels or 255) > 3 then error_levels = optics.compute_pixel_error(image, x, y, color) end
  end
  return error_levels
end

-- Anti-aliasing is off, so that each background pixel equals the color that the sphere samples.
local function check_formulas(shot)
  shot = shot:with { hide = "clock", samples = 1 }
  local camera = optics.create_camera({ 0.2, 2.1, 7.2 }, { 0.2, 1.2, 0 }, 42, shot.width, shot.height)
  local image, background = shot:render(), create_decoder(shot:with { hide = "sphere" }:render(), shot.width)
  local inside, pixels = shot:silhouette("sphere", frozen_time, 0.95), {}
  for y = 0.5, shot.height, 3 do
    for x = 0.5, shot.width, 3 do
      if inside:contains(x, y) then pixels[#pixels + 1] = { x, y } end
    end
  end
  local checked_count, mismatch_count = 0, 0
  for _, pixel in ipairs(pixels) do
    local error_levels = compute_formula_error(shot, camera, image, background, pixel[1], pixel[2])
    checked_count = checked_count + (error_levels and 1 or 0)
    mismatch_count = mismatch_count + (error_levels and error_levels > 3 and 1 or 0)
    if mismatch_count > 0.01 * #pixels then break end -- the remaining pixels cannot change the verdict
  end
  expect(mismatch_count <= 0.01 * checked_count, "%d of %d pixels are over 3 levels from the formulas", mismatch_count,
         checked_count)
  expect(checked_count > 3000, "only %d pixels could be checked; expected over 3000", checked_count)
end
property("time-stop 1: refraction, dispersion and shading match the formulas",
         fixed_fields { refraction = 1, sweep = { gray = { true, false } } }, check_formulas)
negative_test("time-stop 1: no refraction", fixed_fields { fault = "no-refraction", refraction = 1, gray = false },
              check_formulas, "formulas")
property("time-stop 4: refraction 0 displaces nothing", fixed_fields { refraction = 0, gray = true }, check_formulas)
negative_test("time-stop 4: refraction at 0", fixed_fields { fault = "always-refraction", refraction = 0, gray = true },
              check_formulas, "formulas")

local function check_frozen(shot)
  local before, after, frozen_count = shot:trace(2).objects, shot:trace(3.4).objects, 0
  for _, name in ipairs { "monster-inside", "missile-1", "missile-2", "missile-3" } do
    if optics.distance(before[name], center) < 0.88 * radius then
      expect(optics.distance(before[name], after[name]) == 0, "%s moves inside the sphere", name)
      frozen_count = frozen_count + 1
    end
  end
  expect(frozen_count >= 2 and before["monster-inside"][2] > 0.3, "too few objects are frozen in mid-air")
  expect(optics.distance(before["monster-outside"], after["monster-outside"]) > 0.05,
         "the monster outside does not move")
  local isolated = shot:with { hide = { "sphere", "clock", "ring", "firelight-2", "missile-1", "missile-2",
                                        "missile-3" } }
  local changes = isolated:render(2):changes(isolated:render(3.4))
  expect((changes & shot:silhouette("sphere", frozen_time, 0.7)):area() == 0, "the image changes inside the sphere")
  local x, y = shot:project({ -3, 1.5, -1.2 })
  expect((changes & shot:disc(x, y, 30)):area() > 50, "the sparks outside do not move")
end
property("time-stop 2: objects inside are frozen", fixed_fields {}, check_frozen)
negative_test("time-stop 2: slow motion", fixed_fields { fault = "slow-motion" }, check_frozen, "moves inside")
negative_test("time-stop 2: running sparks", fixed_fields { fault = "running-sparks" }, check_frozen,
              "the image changes")

local function check_resumption(shot)
  local previous = shot:trace(4.8).objects
  local initial = previous
  for frame = 1, 60 do
    local current = shot:trace(4.8 + frame / 60).objects
    for _, name in ipairs { "monster-inside", "missile-1", "missile-2", "missile-3" } do
      local distance = optics.distance(current[name], previous[name])
      expect(distance < 3.3 / 60 or distance > 11.9, "%s jumps %.2f m", name, distance) -- a missile wraps by 12 m
    end
    previous = current
  end
  expect(optics.distance(initial["monster-inside"], previous["monster-inside"]) > 0.1, "the monster does not resume")
end
property("time-stop 3: motion resumes without a jump", fixed_fields {}, check_resumption)
negative_test("time-stop 3: catching up", fixed_fields { fault = "catching-up" }, check_resumption, "jumps")

local function check_no_ghost(shot)
  local elsewhere = ~shot:silhouette("blocker"):grow(2)
  local ghost = shot:render():minus(shot:with { blocker = "#ff00ff" }:render(), elsewhere).worst
  expect(ghost == 0, "a ghost of an object in front of the sphere changes a pixel by %g levels", ghost)
end
property("time-stop 5: no ghost", fixed_fields { scene = "scenes/altered.lua", base = "time-stop", audit = false,
                                          blocker = "#00ff00", gray = false,
                                          sweep = { refraction = { 1, 3 } } }, check_no_ghost)
negative_test("time-stop 5: ghost", fixed_fields { fault = "ghost", blocker = "#00ff00" }, check_no_ghost, "a ghost")
