local kinds = { shader = { shader = "sky.frag", uniforms = { gain = 2 } }, file = "halves.hdr",
                environment = "environment" }
world("w", { sky = kinds[param("kind", { default = "shader" })], environment = "halves.hdr",
             environment_intensity = 3 })
path("p", { eye = { 0, 0, 0 }, target = { 0, 0, -1 }, fov = 90 })
