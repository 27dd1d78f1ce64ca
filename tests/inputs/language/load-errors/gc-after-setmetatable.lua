local w = world('w'); -- fails with: RF_ERROR_UNSUPPORTED_FEATURE remove __gc
local meta = {}
setmetatable({}, meta)
rawset(meta, '__gc', print)
