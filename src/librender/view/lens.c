#include "view/lens.h"

#include "view/glass.h"

static constexpr int MAX_LENS_NESTING = 3;
static constexpr int BOX_CORNER_COUNT = 8;

// Returns the tightest bounding sphere that needs no search.
static struct bounding_sphere get_tight_bounding_sphere(const struct surface *lens) {
    struct bounding_sphere sphere = lens->bounding_sphere;
    if (lens->item.mesh->is_unit_sphere && !lens->item.material->vertex_shader)
        sphere.radius = rf_mat4_get_max_scale(lens->item.matrix);
    return sphere;
}

float rf_lens_get_min_depth(const struct view *view, const struct surface *lens) {
    constexpr float safety_factor = 0.99F; // allows for a sheared sphere
    struct bounding_sphere sphere = get_tight_bounding_sphere(lens);
    return safety_factor * (rf_view_get_depth(view, sphere.center) - sphere.radius / view->scale);
}

float rf_lens_get_front_depth(const struct view *view) {
    return view->glass ? 1 / view->glass_inverse_depth : rf_lens_get_min_depth(view, view->lens);
}

// A point is inside if rays in two opposite directions both hit a back face first. The direction avoids the axes and
// diagonals.
static bool is_inside_mesh(const struct mesh *mesh, vec3s point) {
    const vec3s direction = VEC3(0.3F, 0.8F, 0.5F);
    return rf_mesh_raycast_triangles(mesh, point, direction).is_back_face &&
           rf_mesh_raycast_triangles(mesh, point, glms_vec3_negate(direction)).is_back_face;
}

void rf_lens_classify_eye(struct surface *lens) {
    constexpr int PROBE_COUNT = 6;
    constexpr float rounding_error_multiple = 64; // closer than this, the rasterizer cannot determine a face's winding
    float step = rounding_error_multiple * lens->rounding_error;
    if (rf_lens_is_planar(lens) || glms_vec3_norm(lens->bounding_sphere.center) > lens->bounding_sphere.radius + step)
        return;
    mat4s world_to_local = glms_mat4_inv(lens->item.matrix);
    int inside_count = 0;
    for (int probe = 0; probe < PROBE_COUNT; probe++) {
        vec3s point = VEC3(0, 0, 0);
        point.raw[probe / 2] = probe % 2 ? step : -step;
        inside_count += is_inside_mesh(lens->item.mesh, rf_mat4_transform_point(world_to_local, point));
    }
    lens->contains_eye = inside_count == PROBE_COUNT;
    if (inside_count && !lens->contains_eye)
        lens->item.matrix.col[3] =
            glms_vec4(rf_vec3_add_scaled(rf_mat4_get_translation(lens->item.matrix),
                                         rf_vec3_normalize_safe(lens->bounding_sphere.center), 4 * step),
                      1);
}

// A large mesh is approximated by the ellipsoid inscribed in its bounds, to keep the test cheap.
static struct mesh_hit cast_eye_ray(const struct item *lens, vec3s origin, vec3s direction) {
    mat4s matrix = lens->matrix;
    struct aabb box = lens->mesh->bounds;
    bool use_ellipsoid = !lens->mesh->faces.count && !lens->mesh->is_unit_sphere;
    if (use_ellipsoid)
        matrix = glms_scale(glms_translate(matrix, glms_vec3_center(box.min, box.max)),
                            glms_vec3_scale(glms_vec3_sub(box.max, box.min), 0.5F));
    mat4s world_to_local = glms_mat4_inv(matrix);
    return rf_mesh_raycast(use_ellipsoid ? &(struct mesh){.is_unit_sphere = true} : lens->mesh,
                           rf_mat4_transform_point(world_to_local, origin),
                           rf_mat4_transform_direction(world_to_local, direction));
}

// Outside the silhouette of `lens`, a point is in front if it is nearer than the center of the lens.
static bool is_point_in_front(const struct view *view, const struct surface *lens, vec3s point) {
    float distance = rf_view_get_ray_length(view, point),
          center_distance = rf_view_get_ray_length(view, lens->bounding_sphere.center);
    if (fabsf(distance - center_distance) > lens->bounding_sphere.radius)
        return distance < center_distance;
    vec3s origin = rf_view_get_ray_origin(view, point);
    struct mesh_hit hit = cast_eye_ray(&lens->item, origin, glms_vec3_sub(point, origin));
    return isfinite(hit.distance) ? hit.distance > 1 : distance < center_distance;
}

static bool is_surface_in_front(const struct view *view, const struct surface *lens, const struct surface *surface) {
    const struct item *item = &surface->item;
    struct aabb box = item->mesh->bounds;
    for (int corner = 0; corner < BOX_CORNER_COUNT; corner++)
        if (!is_point_in_front(view, lens, rf_mat4_transform_point(item->matrix, rf_aabb_get_corner(box, corner))))
            return false;
    struct bounding_sphere sphere = get_tight_bounding_sphere(lens);
    vec3s local = rf_mat4_transform_point(glms_mat4_inv(item->matrix), sphere.center);
    vec3s nearest = rf_mat4_transform_point(item->matrix, glms_vec3_minv(glms_vec3_maxv(local, box.min), box.max));
    return glms_vec3_distance(nearest, sphere.center) >= sphere.radius + item->material->max_displacement;
}

// The views of nested lenses share one eye, so this function and the next test each ancestor up to the camera.
bool rf_lens_excludes_surface(const struct view *view, const struct surface *surface) {
    const struct item *item = &surface->item;
    int nesting_depth = 0;
    for (; view->lens || view->glass; view = view->parent, nesting_depth++)
        if (view->glass ? rf_glass_excludes_surface(view, surface)
                        : view->lens->source_item == surface->source_item ||
                              (rf_lens_needs_depth_peeling(view) && is_surface_in_front(view, view->lens, surface)))
            return true;
    return nesting_depth >= MAX_LENS_NESTING && (rf_item_is_lens(item) || rf_item_is_glass(item));
}

bool rf_lens_is_behind_sphere(const struct view *view, struct bounding_sphere sphere) {
    for (; view->lens || view->glass; view = view->parent) {
        if (!rf_lens_needs_depth_peeling(view))
            continue;
        struct bounding_sphere lens_sphere = get_tight_bounding_sphere(view->lens);
        if (glms_vec3_distance(lens_sphere.center, sphere.center) > lens_sphere.radius + sphere.radius &&
            is_point_in_front(view, view->lens, sphere.center))
            return true;
    }
    return false;
}

bool rf_lens_may_be_behind_sphere(const struct view *view, struct bounding_sphere sphere) {
    if (view->glass)
        return true;
    return rf_lens_needs_depth_peeling(view) &&
           rf_view_get_ray_length(view, sphere.center) - sphere.radius <
               rf_view_get_ray_length(view, view->lens->bounding_sphere.center) + view->lens->bounding_sphere.radius;
}
