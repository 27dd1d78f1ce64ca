defaults { size = '96x54' } -- fails with: s.lua:2: write shot:render with a colon
property('a', {}, function(shot) shot.render() end)
