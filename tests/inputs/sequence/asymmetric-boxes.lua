world('w'):add(box { size = { 2, 1, 1 }, color = '#f00' }, box { position = { 1, 1, 0 } }, directional_light { position = { 1, 2, 3 } })
