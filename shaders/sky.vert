// A rectangle of sky, on the far plane.
layout(location = 0) in vec3 rf_in_position;

void main() {
    gl_Position = vec4(rf_in_position.xy, 0.0, 1.0);
    rf_direction = (rf_inverse_view_projection * gl_Position).xyz;
}
