local w = world('w'); -- fails with: timed out after
while true do pcall(function() while true do end end) end
