param('seed', { default = 1 / 3, max = 1 / 3 }) param('fraction', { default = 2 / 3, max = 2 / 3 }) world('w')
