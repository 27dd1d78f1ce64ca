local w = world('w'); -- fails with: RF_ERROR_FILE_NOT_FOUND name a
w:add(box { name = 'a' }, box { texture = 'name a' })
