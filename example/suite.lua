defaults { scene = "pond.lua", size = "320x180" }

case("pond", { times = { 0, 0.5 }, properties = { not_blank(), no_nan(), loop_closes() } })
case("calm", { ripple = 0 })

property("the water reflects the ball", { ripple = 0 }, function(shot)
  local x, y = shot:project { 0.9, -0.45, -0.5 }
  local change = shot:render():minus(shot:with { hide = "ball" }:render(), shot:disc(x, y, 3))
  expect(change.red > 5, "the ball adds only %.1f levels of red to the water", change.red)
end)
