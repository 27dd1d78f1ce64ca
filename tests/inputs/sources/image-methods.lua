-- a.png is 8x8, and its pixel (x, y) is (40 + x, 60 + y, 150).
local source = { images = "a.png" }

property("values", source, function(shot)
  local image, square = shot:render(), shot:rectangle(2, 2, 4, 4)
  local red, green, blue, alpha = image:pixel(3, 5)
  expect(red == 43 and green == 65 and blue == 150 and alpha == 255, "pixel")
  expect(image:statistics(square).red == 43.5 and image:statistics().min == 40, "statistics")
  expect(image:minus(image).worst == 0 and image:changes(image):area() == 0, "difference")
  expect(image:matches(image, "exact") and not image:is_flat(), "comparison")
  expect(image:edges(0):area() == 64 and image:edges(1):area() == 0, "edges")
  expect(square:area() == 16 and square:grow(1):area() == 36 and square:shrink(1):area() == 4, "morphology")
  local corner = shot:rectangle(0, 0, 3, 3)
  expect((square & corner):area() == 1 and (square | corner):area() == 24, "intersection and union")
  expect((square - corner):area() == 15 and (~square):area() == 48, "subtraction and complement")
  expect(square:center() == 4 and square:contains(2, 2) and not shot:disc(4, 4, 2):contains(2, 2), "geometry")
end)
property("outside", source, function(shot) shot:render():pixel(8, 0) end)
property("empty", source, function(shot) shot:render():statistics(shot:rectangle(0, 0, 0, 0)) end)
property("unknown", source, function(shot) return shot:render().depth end)
-- b.pfm is 3x1 and gray: infinity, NaN and 0.5.
property("non-finite", { images = "b.pfm" }, function(shot)
  local image = shot:render()
  local worst = image:minus(image).worst
  expect(worst ~= worst, "NaN is not skipped")
  expect(image:minus(image, shot:rectangle(0, 0, 1, 1)).worst == 0, "equal infinities")
end)
