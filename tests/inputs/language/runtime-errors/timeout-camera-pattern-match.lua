local w = world('w'); -- fails with: camera timed out
path('p', { eye = function() ('a'):rep(60):find(('a?'):rep(60) .. ('a'):rep(60) .. 'b') end })
