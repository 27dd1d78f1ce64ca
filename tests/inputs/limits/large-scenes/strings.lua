local w = include 'common.lua' -- fails with: 512 MB
local s = 'x' while true do s = s .. s end
