-- Validates shadows and refraction against a ray caster.
local optics, negative_test, caster = include "optics.lua", include "negative_test.lua", include "ray_caster.lua"
local props = include "scenes/props.lua"

local function has_class_nearby(get_class, x, y, class)
  for dy = -3, 3 do
    for dx = -3, 3 do
      if dx ^ 2 + dy ^ 2 <= 9 and get_class(x + dx, y + dy) == class then return true end
    end
  end
  return false
end

-- Compares two pixel classifiers. Where they differ, each must give the other's class within 3 pixels. Samples every
-- third pixel, on diagonals, and skips those for which `get_expected` returns nil.
local function expect_within_3_pixels(shot, get_actual, get_expected)
  local lit_count = 0
  for y = 3.5, shot.height - 3 do
    for x = 3.5 + y // 1 % 3, shot.width - 3, 3 do
      local expected = get_expected(x, y)
      local actual = expected ~= nil and get_actual(x, y)
      lit_count = lit_count + (expected and 1 or 0)
      expect(expected == nil or actual == expected
               or has_class_nearby(get_expected, x, y, actual) and has_class_nearby(get_actual, x, y, expected),
             "the pixel at (%d, %d) is over 3 pixels from its expected position", x // 1, y // 1)
    end
  end
  expect(lit_count > 500, "only %d pixels are lit; expected over 500", lit_count)
end

-- The ray caster's results, by light type, stage and pixel. Many cases share them.
local lit_pixels = {}

local function check_shadows(shot)
  local camera = optics.create_camera(props.eye, props.target, props.fov, shot.width, shot.height)
  local image, light_type, through_door = shot:render(), shot.fields.light, shot.fields.through ~= "nothing"
  local key = ("%s %s %dx%d"):format(light_type, through_door, shot.width, shot.height)
  lit_pixels[key] = lit_pixels[key] or {}
  local is_lit = lit_pixels[key]
  expect_within_3_pixels(shot, function(x, y) return image:pixel(x, y) > 40 end, function(x, y)
    local index = y // 1 * shot.width + x // 1
    if is_lit[index] == nil then is_lit[index] = caster.is_lit(light_type, through_door, camera.get_ray(x, y)) end
    return is_lit[index]
  end)
end

local function shadow_fields(fields)
  fields.scene, fields.size, fields.samples, fields.audit = "scenes/shadows.lua", "480x270", 1, false
  return fields
end
local lights = { "directional", "spot", "point" }
property("shadows: match the ray caster",
         shadow_fields { sweep = { light = lights, through = { "nothing", "plain", "linked" } } },
         check_shadows)
property("shadows: at centimeter scale", shadow_fields { light = "point", through = "nothing", unit = 0.01 },
         check_shadows)
property("shadows: far from the origin",
         shadow_fields { light = "directional", through = "nothing", unit = 20, off = 1e4 }, check_shadows)
negative_test("shadows: a misplaced light",
              shadow_fields { through = "nothing", fault_in = "position", sweep = { light = lights } },
              check_shadows, "over 3 pixels")
negative_test("shadows: through a portal",
              shadow_fields { light = "directional", through = "linked",
                              sweep = { fault_in = { "position", "casting", "passing" } } },
              check_shadows, "over 3 pixels")

property("shadows: none persist from another shot", shadow_fields { light = "directional" }, function(shot)
  local first = shot:render()
  shot:with { light = "point" }:render()
  return shot:render(0.5):matches(first, "exact")
end)

local function check_darkness(shot)
  expect(shot:render():is_flat(), "light leaks into the room")
end
local room = "scenes/closed-room.lua"
property("shadows: a closed room is dark", { scene = room, size = "640x360", audit = false }, check_darkness)
negative_test("shadows: a raised roof", { scene = room, size = "160x90", gap = 0.3 }, check_darkness, "leaks")

local function check_refraction(shot)
  local camera, image = optics.create_camera({ 0, 0, 4 }, { 0, 0, 0 }, 45, shot.width, shot.height), shot:render()
  local inside = shot:silhouette("sphere", 0, 0.85)
  expect_within_3_pixels(shot, function(x, y)
    local r, g, b = image:pixel(x, y)
    return math.min(r, g, b) > 128 and 4 or r > math.max(g, b) and 1 or g > b and 2 or 3
  end, function(x, y)
    if not inside:contains(x, y) then return nil end
    local origin, ray = caster.refract_through_sphere({ -0.4, 0.2, 0 }, 1.5, camera.eye, camera.get_ray(x, y))
    local hit = optics.add_scaled(origin, ray, (-5 - origin[3]) / ray[3])
    return 1 + (hit[1] > 0.9 and 1 or 0) + (hit[2] < 0.6 and 2 or 0)
  end)
end
property("glass: a sphere inverts the image", { scene = "scenes/glass-sphere.lua", size = "480x270" }, check_refraction)
negative_test("glass: a different index of refraction",
              { scene = "scenes/glass-sphere.lua", size = "480x270", ior = 1.3 }, check_refraction, "over 3 pixels")
