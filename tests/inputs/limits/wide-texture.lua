world('w'):add(box { texture = 'wide.png' })
