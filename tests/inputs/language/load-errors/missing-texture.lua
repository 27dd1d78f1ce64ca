local w = world('w'); -- fails with: RF_ERROR_FILE_NOT_FOUND gone.png
w:add(box { texture = 'gone.png' })
