// Declarations shared by the sky's vertex and fragment stages.
uniform vec4 rf_gradient_stops[RF_MAX_SKY_STOPS]; // an sRGB color, and its position from 0 at the top to 1 at the bottom
uniform mat4 rf_inverse_view_projection;

RF_VARYING vec3 rf_direction; // in an orthographic view, the ray's origin

vec3 rf_evaluate_gradient(float row) {
    float fraction_from_top = 1.0 - row / frame_size.y;
    vec3 color = rf_gradient_stops[0].rgb;
    for (int i = 1; i < RF_MAX_SKY_STOPS; i++)
        color = mix(color, rf_gradient_stops[i].rgb, clamp((fraction_from_top - rf_gradient_stops[i - 1].w) / (rf_gradient_stops[i].w - rf_gradient_stops[i - 1].w), 0.0, 1.0));
    // from_srgb is a fit that is valid only up to 1.
    return mix(from_srgb(color), pow((color + 0.055) / 1.055, vec3(2.4)), greaterThan(color, vec3(1.0)));
}
