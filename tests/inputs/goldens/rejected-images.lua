defaults { size = '96x54' }
case('flat', { shader = 'black.glsl' })
case('allowed', { shader = 'black.glsl', allow_flat = true })
case('broken', { properties = { function() expect(false, 'fails %s', 'always') end } })
case('wrong', { must_fail = 'it is' })
case('typo', { swril = 1 })
