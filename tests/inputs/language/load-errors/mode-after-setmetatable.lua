local w = world('w'); -- fails with: RF_ERROR_UNSUPPORTED_FEATURE s.lua:3: __gc and __mode
local meta = {}
setmetatable({}, meta)
meta.__mode = 'k'
