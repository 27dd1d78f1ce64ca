local here, beyond = world("here", {}), world("beyond", {})
beyond:add(box { name = "crate", size = 9, position = { 0, 0, -9 }, lighting = "unlit" })
here:add(portal { name = "door", to = beyond, position = { 0, 1, 0 }, shader = "door.frag",
                  uniforms = { tint = param("tint", { default = 1, min = 0, max = 1 }) } })
path("front", {})
