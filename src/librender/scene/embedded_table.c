// The contents of scenes/ and shaders/. Add a row for each new file.
#include "scene/embedded_file.h"

// clang-format off
const struct embedded_file rf_embedded_files[] = {
    {"scenes/corridor.lua", (const unsigned char[]){
#embed "scenes/corridor.lua" suffix(, 0)
    }},
    {"scenes/parts/arena.lua", (const unsigned char[]){
#embed "scenes/parts/arena.lua" suffix(, 0)
    }},
    {"scenes/parts/clouds.frag", (const unsigned char[]){
#embed "scenes/parts/clouds.frag" suffix(, 0)
    }},
    {"scenes/parts/creatures.lua", (const unsigned char[]){
#embed "scenes/parts/creatures.lua" suffix(, 0)
    }},
    {"scenes/parts/doorway.lua", (const unsigned char[]){
#embed "scenes/parts/doorway.lua" suffix(, 0)
    }},
    {"scenes/parts/empty.lua", (const unsigned char[]){
#embed "scenes/parts/empty.lua" suffix(, 0)
    }},
    {"scenes/parts/flame.frag", (const unsigned char[]){
#embed "scenes/parts/flame.frag" suffix(, 0)
    }},
    {"scenes/parts/flash.frag", (const unsigned char[]){
#embed "scenes/parts/flash.frag" suffix(, 0)
    }},
    {"scenes/parts/masonry.lua", (const unsigned char[]){
#embed "scenes/parts/masonry.lua" suffix(, 0)
    }},
    {"scenes/parts/props.lua", (const unsigned char[]){
#embed "scenes/parts/props.lua" suffix(, 0)
    }},
    {"scenes/parts/shaft.frag", (const unsigned char[]){
#embed "scenes/parts/shaft.frag" suffix(, 0)
    }},
    {"scenes/parts/stop.frag", (const unsigned char[]){
#embed "scenes/parts/stop.frag" suffix(, 0)
    }},
    {"scenes/parts/studio.lua", (const unsigned char[]){
#embed "scenes/parts/studio.lua" suffix(, 0)
    }},
    {"scenes/parts/triangle.ply", (const unsigned char[]){
#embed "scenes/parts/triangle.ply" suffix(, 0)
    }},
    {"scenes/parts/surfaces.lua", (const unsigned char[]){
#embed "scenes/parts/surfaces.lua" suffix(, 0)
    }},
    {"scenes/portal.lua", (const unsigned char[]){
#embed "scenes/portal.lua" suffix(, 0)
    }},
    {"scenes/rooms.lua", (const unsigned char[]){
#embed "scenes/rooms.lua" suffix(, 0)
    }},
    {"scenes/sunbeam.lua", (const unsigned char[]){
#embed "scenes/sunbeam.lua" suffix(, 0)
    }},
    {"scenes/time-stop.lua", (const unsigned char[]){
#embed "scenes/time-stop.lua" suffix(, 0)
    }},
    {"scenes/window.lua", (const unsigned char[]){
#embed "scenes/window.lua" suffix(, 0)
    }},
    {"shaders/ambient_occlusion.glsl", (const unsigned char[]){
#embed "shaders/ambient_occlusion.glsl" suffix(, 0)
    }},
    {"shaders/brdf.glsl", (const unsigned char[]){
#embed "shaders/brdf.glsl" suffix(, 0)
    }},
    {"shaders/common.glsl", (const unsigned char[]){
#embed "shaders/common.glsl" suffix(, 0)
    }},
    {"shaders/copy.frag", (const unsigned char[]){
#embed "shaders/copy.frag" suffix(, 0)
    }},
    {"shaders/display.glsl", (const unsigned char[]){
#embed "shaders/display.glsl" suffix(, 0)
    }},
    {"shaders/domain_checks.glsl", (const unsigned char[]){
#embed "shaders/domain_checks.glsl" suffix(, 0)
    }},
    {"shaders/effects/lens.frag", (const unsigned char[]){
#embed "shaders/effects/lens.frag" suffix(, 0)
    }},
    {"shaders/effects/lighting.glsl", (const unsigned char[]){
#embed "shaders/effects/lighting.glsl" suffix(, 0)
    }},
    {"shaders/effects/noise.glsl", (const unsigned char[]){
#embed "shaders/effects/noise.glsl" suffix(, 0)
    }},
    {"shaders/effects/swirl.frag", (const unsigned char[]){
#embed "shaders/effects/swirl.frag" suffix(, 0)
    }},
    {"shaders/effects/view.frag", (const unsigned char[]){
#embed "shaders/effects/view.frag" suffix(, 0)
    }},
    {"shaders/effects/wireframe.frag", (const unsigned char[]){
#embed "shaders/effects/wireframe.frag" suffix(, 0)
    }},
    {"shaders/filter.frag", (const unsigned char[]){
#embed "shaders/filter.frag" suffix(, 0)
    }},
    {"shaders/fragment_list.glsl", (const unsigned char[]){
#embed "shaders/fragment_list.glsl" suffix(, 0)
    }},
    {"shaders/fragment_list.vert", (const unsigned char[]){
#embed "shaders/fragment_list.vert" suffix(, 0)
    }},
    {"shaders/hot_uniforms.vert", (const unsigned char[]){
#embed "shaders/hot_uniforms.vert" suffix(, 0)
    }},
    {"shaders/image.frag", (const unsigned char[]){
#embed "shaders/image.frag" suffix(, 0)
    }},
    {"shaders/image.vert", (const unsigned char[]){
#embed "shaders/image.vert" suffix(, 0)
    }},
    {"shaders/image_copy.glsl", (const unsigned char[]){
#embed "shaders/image_copy.glsl" suffix(, 0)
    }},
    {"shaders/image_desktop.glsl", (const unsigned char[]){
#embed "shaders/image_desktop.glsl" suffix(, 0)
    }},
    {"shaders/image_loop_check.frag", (const unsigned char[]){
#embed "shaders/image_loop_check.frag" suffix(, 0)
    }},
    {"shaders/image_main.frag", (const unsigned char[]){
#embed "shaders/image_main.frag" suffix(, 0)
    }},
    {"shaders/light.glsl", (const unsigned char[]){
#embed "shaders/light.glsl" suffix(, 0)
    }},
    {"shaders/lighting_filter.frag", (const unsigned char[]){
#embed "shaders/lighting_filter.frag" suffix(, 0)
    }},
    {"shaders/loop_limit.glsl", (const unsigned char[]){
#embed "shaders/loop_limit.glsl" suffix(, 0)
    }},
    {"shaders/maps.glsl", (const unsigned char[]){
#embed "shaders/maps.glsl" suffix(, 0)
    }},
    {"shaders/mask.glsl", (const unsigned char[]){
#embed "shaders/mask.glsl" suffix(, 0)
    }},
    {"shaders/prelude.glsl", (const unsigned char[]){
#embed "shaders/prelude.glsl" suffix(, 0)
    }},
    {"shaders/reflection.glsl", (const unsigned char[]){
#embed "shaders/reflection.glsl" suffix(, 0)
    }},
    {"shaders/resolve.frag", (const unsigned char[]){
#embed "shaders/resolve.frag" suffix(, 0)
    }},
    {"shaders/screen.vert", (const unsigned char[]){
#embed "shaders/screen.vert" suffix(, 0)
    }},
    {"shaders/shadow.glsl", (const unsigned char[]){
#embed "shaders/shadow.glsl" suffix(, 0)
    }},
    {"shaders/sky.frag", (const unsigned char[]){
#embed "shaders/sky.frag" suffix(, 0)
    }},
    {"shaders/sky.glsl", (const unsigned char[]){
#embed "shaders/sky.glsl" suffix(, 0)
    }},
    {"shaders/sky.vert", (const unsigned char[]){
#embed "shaders/sky.vert" suffix(, 0)
    }},
    {"shaders/solid_color.frag", (const unsigned char[]){
#embed "shaders/solid_color.frag" suffix(, 0)
    }},
    {"shaders/surface.frag", (const unsigned char[]){
#embed "shaders/surface.frag" suffix(, 0)
    }},
    {"shaders/surface.glsl", (const unsigned char[]){
#embed "shaders/surface.glsl" suffix(, 0)
    }},
    {"shaders/surface.vert", (const unsigned char[]){
#embed "shaders/surface.vert" suffix(, 0)
    }},
    {"shaders/tonemap.glsl", (const unsigned char[]){
#embed "shaders/tonemap.glsl" suffix(, 0)
    }},
    {"shaders/transmission.glsl", (const unsigned char[]){
#embed "shaders/transmission.glsl" suffix(, 0)
    }},
    {"shaders/views.glsl", (const unsigned char[]){
#embed "shaders/views.glsl" suffix(, 0)
    }},
    {},
};
// clang-format on
