world('a'):add(box {}) world('b'):add(box { position = { 50, 0, 0 }, lighting = 'unlit', color = '#00c000' })
