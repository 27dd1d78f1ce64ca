-- Prints one line, has one warning (an object that is never added), and loops forever after 1 s.
print("loaded", 7)
group { box {} }
world("w"):add(box { lighting = "unlit", scale = function(time)
  while time > 1 do time = time + 1 end
  return 1
end })
path("p", { eye = { 0, 0, 4 }, target = { 0, 0, 0 }, duration = 2.5 })
