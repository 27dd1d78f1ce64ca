local corners = { { -1, -1, 0 }, { 1, -1, 0 }, { 1, 1, 0 }, { -1, 1, 0 } }
world("w", { sky = "#000" }):add(mesh {
  positions = corners, triangles = { { 1, 2, 3, param("last", { default = 4 }) } }, lighting = "unlit",
  colors = { { 0, 1, 1 }, { 1, 1, 1 }, { 1, 1, 1 }, { 0, 1, 1 } },
  instances = { { position = { -5, 0, -5 }, color = { 1, 0.25, 0 } },
                { position = { 5, 0, -5 }, color = { 1, 0, 0.75 } } } })
path("p", { eye = { 0, 0, 0 }, target = { 0, 0, -1 }, fov = 90 })
