-- Chromium draws WebGL with its own software rasterizer, SwiftShader. As root it needs --no-sandbox.
-- Without --disable-gpu-compositing, SwiftShader also composites the page, which doubles the time.
case("rings", {
  command = { "chromium", "--headless", "--no-sandbox", "--use-angle=swiftshader", "--enable-unsafe-swiftshader",
              "--disable-gpu-compositing", "--disable-background-networking", "--hide-scrollbars",
              "--window-size={width},{height}",
              "--screenshot={out}/page.png", "file://{folder}/page.html?t={time}&width={width}&height={height}" },
  size = "240x240", times = { 0.5 }, properties = { not_blank() },
})
