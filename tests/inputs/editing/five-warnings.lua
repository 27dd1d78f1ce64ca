local room = world("room", {})
group { box {} }
room:add(box { lighting = "unlit", color = rgb("#ffffff", 20) })
room:add(box {
  color = { 255, 128, 0 },
})
world("lit"):add(point_light { softness = 0.1 }, portal { passes_light = true })
