local w = world('w'); -- fails with: RF_ERROR_UNKNOWN_NAME s.lua:4: sphere has no field 'colr'; did you mean 'color'?
w:add(sphere {
 radius = 1,
 colr = '#fff' })
