case("gain", { shader = "custom-uniform.glsl", size = "8x8", allow_flat = true, sweep = { gain = { 0.2, 0.6 } } })
