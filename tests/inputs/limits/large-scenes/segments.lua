local w = include 'common.lua' -- fails with: 2048
w:add(sphere { segments = 2049 })
