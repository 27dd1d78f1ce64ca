-- Edge cases of the fast paths, each with the property that it must have. tests/cli/test_reference.c runs this suite.
defaults { size = "480x270" }

local function select_scene(name, fields)
  fields = fields or {}
  fields.scene = name .. "/scene.lua"
  return fields
end
local function matches_variant(fields)
  return function(shot) return shot:render():matches(shot:with(fields):render()) end
end

local function check_outside_unchanged(shot)
  local max_difference = shot:render():minus(shot:with { hide = "lens" }:render(),
                                             ~shot:silhouette("lens"):grow(2)).worst
  expect(max_difference <= 1, "outside the lens a pixel changes by %g levels", max_difference)
end
property("near-lens", select_scene("near-lens", { sweep = { gap = { 0.3, 0.19, 0.1, 0.01, 1e-4 } } }),
         check_outside_unchanged)

property("light-range", select_scene("light-range", { sweep = { intensity = { 20, 500, 1e4 } } }),
         matches_variant { plain = true })

local function check_highlight(shot)
  for _, t in ipairs(shot.times) do
    local peak = shot:render(t):statistics().max
    expect(peak > 200, "at %g s the highlight peaks at %g", t, peak)
  end
end
property("small-highlight", select_scene("small-highlight", { roughness = 0.1, times = { 0, 0.5, 0.8, 1.3 } }),
         check_highlight)
property("no highlight",
         select_scene("small-highlight", { roughness = 1, must_fail = "the sphere is matte", fails_with = "peaks" }),
         check_highlight)

property("blend-before-lens", select_scene "blend-before-lens", matches_variant { hide = "lens" })
property("portal-fog: different exposure", select_scene("portal-fog", { must_fail = "the sky differs" }),
         matches_variant { exposure = 0.2 })
property("portal-fog", select_scene "portal-fog", matches_variant { shaded = false })
property("portal-z-scale", select_scene "portal-z-scale", matches_variant { scene = "portal-z-scale/uniform.lua" },
         not_blank())
property("portal-seam", select_scene("portal-seam", { sweep = { height = { 1, 0.5, 0.1 }, distance = { 3, 8, 30 } } }),
         matches_variant { hide = "portal" })

property("far-plane", select_scene "far-plane", function(shot)
  expect(shot:render():pixel(240, 135) > 200, "the face is not drawn")
end)

property("coplanar-rug", select_scene "coplanar-rug", function(shot)
  local rug = shot:silhouette("rug"):shrink(3) - shot:silhouette("sphere"):grow(3)
  local image = shot:render()
  expect(image:statistics(rug).green < 10 and (image:edges() & rug):area() == 0, "the floor shows through the rug")
end)

property("zero-scale", select_scene "zero-scale", function(shot)
  for _, name in ipairs { "slab", "coin" } do expect(shot:object(name):area() > 5000, "%s vanishes", name) end
end, no_nan())

property("endless-fall", select_scene("endless-fall", { times = { 45, 200 } }), function(shot)
  for _, t in ipairs(shot.times) do
    local x, y, z = table.unpack(shot:trace(t).objects.cube)
    expect(math.abs(x) < 0.01 and math.abs(z) < 0.01 and y > -0.1 and y < 3.1, "at %g s the cube is at %g, %g, %g", t,
           x, y, z)
  end
end)

property("camera-cut", select_scene "camera-cut", function(shot)
  expect(shot:trace(1.5).camera.world == "a", "the cut crossed the portal")
  expect(shot:with { camera = "jump" }:trace(1.5).camera.world == "a", "a discontinuous function crossed the portal")
  expect(shot:with { camera = "dash" }:trace(1.5).camera.world == "b",
         "a fast continuous motion did not cross the portal")
end)

local stages = { "fragment", "vertex" }
property("nan: none", select_scene("nan", { size = "64x36", sweep = { stage = stages } }), no_nan())
property("nan", select_scene("nan", { size = "64x36", must_fail = "the value is undefined",
                                      fails_with = "NaN or infinite",
                               sweep = { kind = { 1, 2, 3, 4, 5, 6, 7 }, stage = stages, post = { false, true } } }),
                               no_nan())

-- If every frame is within 2 levels of the reference path, switching paths causes no visible popping.
property("no popping", select_scene("lod-transitions", { frames = 48, fps = 8, size = "320x180" }), function(shot)
  for _, t in ipairs(shot.times) do
    local pixel_count = shot:render(t):changes(shot:with { plain = true }:render(t), 2):area()
    expect(pixel_count <= 4, "at %g s, %d pixels are over 2 levels from --plain", t, pixel_count)
  end
end)

local blend_sweep = { kind = { "floating", "submerged", "crossed", "inside" } }
property("blend-order", select_scene("blend-order", { sweep = blend_sweep }), matches_variant { order = "on" })
property("blend-order reversed", select_scene("blend-order", { sweep = blend_sweep, must_fail = "the order is wrong" }),
         matches_variant { order = "reversed" })

-- Compares the CPU bloom with the GLSL one, and packed radiance with half floats.
local function matches_reference(gain)
  return function(shot)
    local pixel_count = shot:render():changes(shot:with { plain = true, gain = gain }:render(), 2):area()
    expect(pixel_count == 0, "%d pixels are over 2 levels from --plain", pixel_count)
  end
end
local bloom_sweep = { seed = { 1, 2, 3, 4, 5, 6 }, size = { "480x270", "97x1203", "5x3" } }
property("bloom", select_scene("bloom", { sweep = bloom_sweep }), matches_reference(1))
property("bloom too weak", select_scene("bloom", { must_fail = "the reference bloom is stronger",
                                                   fails_with = "levels" }),
         matches_reference(1.1))
