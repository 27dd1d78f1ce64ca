local w = world('w'); -- fails with: RF_ERROR_UNKNOWN_NAME 'x'
w:add(portal { to = 'x' })
