defaults { size = '96x54' } -- fails with: too dark
property('a', {}, function() return nil, 'too dark' end)
