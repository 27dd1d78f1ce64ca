local w = world('w'); -- fails with: RF_ERROR_SYNTAX curly quote
w:add(box { color = “#fff” })
