local w = world('w'); -- fails with: RF_ERROR_DUPLICATE_NAME 'a'
w:add(box { name = 'a' }, box { name = 'a' })
