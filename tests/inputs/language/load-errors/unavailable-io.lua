local w = world('w'); -- fails with: RF_ERROR_UNSUPPORTED_FEATURE 'io'
io.open('x', 'w')
