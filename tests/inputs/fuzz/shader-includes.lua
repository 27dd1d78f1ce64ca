world('w'):add(box { shader = 'a.frag', uniforms = { a = { 1, 2 }, b = 1 } }) path('p', {})
