local w = world('w'); -- fails with: s.lua:2:
link(w:add(portal { scale = { 2, 1, 1 } }), w:add(portal { position = { 5, 0, 0 } }))
