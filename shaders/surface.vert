layout(location = 0) in vec3 rf_in_position;
layout(location = 1) in vec3 rf_in_normal;
layout(location = 2) in vec2 rf_in_uv;
layout(location = 3) in vec4 rf_in_color;
layout(location = 4) in vec4 rf_in_tangent;
layout(location = 5) in vec2 rf_in_second_uv;

#if RF_INSTANCED // lower/instancing.c fills these attributes
layout(location = 6) in mat4 rf_model_matrix;
layout(location = 10) in mat3 rf_normal_matrix;
layout(location = 13) in vec4 rf_instance_color;
layout(location = 14) in vec4 rf_instance_sphere;
layout(location = 15) in vec2 rf_instance_shadow_offset;
#else
uniform mat4 rf_model_matrix;
uniform mat3 rf_normal_matrix;
#endif
uniform mat4 rf_view_projection;
uniform mat3x2 rf_uv_matrix;
uniform vec3 rf_point_size; // in pixels: at depth 1, the minimum and the maximum
uniform vec4 rf_clip_planes[RF_MAX_CLIP_PLANES + 1];
uniform mat3 rf_clip_overlap; // the view ray's x and y derivatives; then the maximum overlap

struct Vertex {
    vec3 position, normal; // in world space
    vec3 local_position;
    vec2 uv;
    vec4 color;
};

#if RF_HAS_VERTEX_SHADER
void rf_start();
void displace(inout Vertex v);

// Only the displacement is taken from world-space positions, which lose precision far from the origin.
Vertex rf_displace_vertex(Vertex original) {
    Vertex v = original;
    vec3 world_position = v.position += camera_position;
    rf_start();
    displace(v);
    rf_check_loop_limit();
    v.position = original.position + (v.position - world_position);
#if RF_DETECTS_NAN
    rf_check_finite(vec4(v.position, 0.0));
    rf_check_finite(vec4(v.normal, 0.0));
    rf_check_finite(vec4(v.uv, 0.0, 0.0));
    rf_check_finite(v.color);
    if (rf_found_nan)
        return original; // triangles with a NaN vertex would vanish, and must stay visible
#endif
    return v;
}
#endif

// Over a flat face, plane distance / depth is affine in screen space. This adds one pixel's change of it, as overlap.
float rf_compute_clip_distance(vec4 plane, Vertex v) {
    const float min_distance = 1e-20;
#if RF_ORTHOGRAPHIC
    vec3 forward = normalize(rf_depth_axis);
    float face_distance = dot(v.normal, forward), plane_side = -dot(plane.xyz, forward);
#else
    float face_distance = dot(v.normal, v.position), plane_side = plane.w;
#endif
    vec2 slope = (plane.xyz * face_distance + plane_side * v.normal) * mat2x3(rf_clip_overlap);
    float overlap = min((abs(slope.x) + abs(slope.y)) / max(abs(face_distance), min_distance), rf_clip_overlap[2].x);
    return dot(plane, vec4(v.position, 1.0)) + overlap * gl_Position.w;
}

void main() {
    rf_forward_uniforms();
#if RF_INSTANCED
    rf_color = rf_instance_color;
    rf_sphere = rf_instance_sphere;
#endif
#if RF_INSTANCED && RF_SHADOW_COUNT
    rf_shadow_offset = rf_instance_shadow_offset;
#endif
    const float min_length_squared = 1e-30;
    vec3 normal = rf_normal_matrix * rf_in_normal;
    Vertex v = Vertex((rf_model_matrix * vec4(rf_in_position, 1.0)).xyz, normal * inversesqrt(max(dot(normal, normal), min_length_squared)), rf_in_position,
                      rf_uv_matrix * vec3(rf_in_uv, 1.0), RF_HAS_VERTEX_COLORS == 1 ? rf_in_color : vec4(1.0));
#if RF_HAS_VERTEX_SHADER
    v = rf_displace_vertex(v);
#endif
    gl_Position = rf_view_projection * vec4(v.position, 1.0);
#if RF_CLIPPED
    gl_ClipDistance[0] = rf_compute_clip_distance(rf_clip_planes[0], v);
    gl_ClipDistance[1] = rf_compute_clip_distance(rf_clip_planes[1], v);
    gl_ClipDistance[2] = rf_compute_clip_distance(rf_clip_planes[2], v);
#endif
#if RF_DRAWS_POINTS
    gl_PointSize = clamp(rf_point_size.x / gl_Position.w, rf_point_size.y, rf_point_size.z);
#endif
#if RF_HAS_TANGENTS
    // A mirroring matrix flips the bitangent.
    mat3 rotation = mat3(rf_model_matrix) / length(abs(rf_model_matrix[0].xyz) + abs(rf_model_matrix[1].xyz) + abs(rf_model_matrix[2].xyz));
    vec3 tangent = rotation * rf_in_tangent.xyz;
    rf_tangent = vec4(tangent * inversesqrt(max(dot(tangent, tangent), RF_EPSILON)), rf_in_tangent.w * sign(determinant(rotation)));
#endif
    rf_second_uv = rf_in_second_uv;
    rf_position = v.position;
    rf_normal = v.normal;
    rf_uv = v.uv;
    rf_vertex_color = v.color * rf_color;
#if RF_DETECTS_NAN
    rf_vertex_nan = float(rf_found_nan);
#endif
}
