#include "ray_caster.h"

#include <math.h>

typedef struct {
    double x, y, z;
} vec3d;

struct ray_hit {
    double distance, roughness;
    vec3d normal, color;
};

static vec3d add_scaled(vec3d a, vec3d b, double factor) {
    return (vec3d){.x = a.x + b.x * factor, .y = a.y + b.y * factor, .z = a.z + b.z * factor};
}

static vec3d scale_vector(vec3d a, double factor) {
    return add_scaled((vec3d){}, a, factor);
}

static vec3d multiply_vectors(vec3d a, vec3d b) {
    return (vec3d){.x = a.x * b.x, .y = a.y * b.y, .z = a.z * b.z};
}

static double dot(vec3d a, vec3d b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static vec3d normalize(vec3d a) {
    return scale_vector(a, 1 / sqrt(dot(a, a)));
}

static const vec3d camera_position = {.x = 0.5, .y = 2, .z = 7}, ones = {.x = 1, .y = 1, .z = 1};

static void update_closest_hit(struct ray_hit *hit, struct ray_hit other) {
    if (other.distance > 0 && other.distance < hit->distance)
        *hit = other;
}

// Intersects the +X, -X, +Y and +Z faces, the only ones that the camera can see. A box of zero height is a plane.
static void intersect_box(struct ray_hit *hit, vec3d ray, vec3d center, vec3d half_size, vec3d color,
                          double roughness) {
    static const vec3d normals[] = {{1, 0, 0}, {-1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    for (size_t i = 0; i < ARRAY_SIZE(normals); i++) {
        vec3d normal = normals[i], origin = add_scaled(camera_position, center, -1);
        double distance = (fabs(dot(half_size, normal)) - dot(origin, normal)) / dot(ray, normal);
        vec3d point = add_scaled(origin, ray, distance);
        if (fabs(point.x) <= half_size.x + 1e-9 && fabs(point.y) <= half_size.y + 1e-9 &&
            fabs(point.z) <= half_size.z + 1e-9)
            update_closest_hit(
                hit, (struct ray_hit){.distance = distance, .roughness = roughness, .normal = normal, .color = color});
    }
}

static void intersect_sphere(struct ray_hit *hit, vec3d ray, vec3d center, vec3d color, double roughness) {
    vec3d origin = add_scaled(camera_position, center, -1);
    double closest_approach = -dot(origin, ray),
           distance = closest_approach - sqrt(closest_approach * closest_approach - dot(origin, origin) + 1);
    update_closest_hit(hit, (struct ray_hit){.distance = distance,
                                             .roughness = roughness,
                                             .normal = add_scaled(origin, ray, distance),
                                             .color = color});
}

static vec3d evaluate_direct_light(struct ray_hit hit, vec3d V, vec3d L, vec3d irradiance) {
    vec3d H = normalize(add_scaled(V, L, 1));
    double NoL = fmax(dot(hit.normal, L), 0), NoV = dot(hit.normal, V), NoH = dot(hit.normal, H);
    double alpha_squared = pow(hit.roughness, 4), fresnel = 0.04 + 0.96 * pow(1 - dot(V, H), 5);
    double distribution = alpha_squared / (M_PI * pow(NoH * NoH * (alpha_squared - 1) + 1, 2));
    double visibility = 0.5 / (NoL * sqrt(NoV * NoV * (1 - alpha_squared) + alpha_squared) +
                               NoV * sqrt(NoL * NoL * (1 - alpha_squared) + alpha_squared));
    return multiply_vectors(
        add_scaled(scale_vector(hit.color, (1 - fresnel) / M_PI), ones, fresnel * distribution * visibility),
        scale_vector(irradiance, NoL));
}

// Returns the specular directional albedo of a dielectric, by Karis's analytic fit.
static double compute_specular_albedo(double roughness, double NoV) {
    double smoothness = 1 - roughness;
    double grazing_term = fmin(smoothness * smoothness, exp2(-9.28 * NoV)) * smoothness + 0.0425 - 0.0275 * roughness;
    return 0.04 * (1.04 - 0.572 * roughness - 1.04 * grazing_term) + 1.04 * grazing_term + 0.022 * roughness - 0.04;
}

static vec3d compute_radiance(vec3d ray) {
    struct ray_hit hit = {.distance = INFINITY};
    intersect_box(&hit, ray, (vec3d){.x = 0, .y = 0, .z = 0}, (vec3d){.x = 6, .y = 0, .z = 6},
                  (vec3d){.x = 0.5, .y = 0.6, .z = 0.3}, 1);
    intersect_box(&hit, ray, (vec3d){.x = -1.5, .y = 0.5, .z = 0}, (vec3d){.x = 0.5, .y = 1, .z = 0.75},
                  (vec3d){.x = 0.8, .y = 0.1, .z = 0.1}, 0.5);
    intersect_sphere(&hit, ray, (vec3d){.x = 1, .y = 0.7, .z = 0}, (vec3d){.x = 0.1, .y = 0.2, .z = 0.9}, 0.35);
    if (isinf(hit.distance))
        return (vec3d){.x = 0.1, .y = 0.2, .z = 0.4};
    vec3d view = scale_vector(ray, -1),
          to_light = add_scaled((vec3d){.x = 1, .y = 2.5, .z = 2}, add_scaled(camera_position, ray, hit.distance), -1);
    double sky_weight = (1 + hit.normal.y) / 2, distance_squared = dot(to_light, to_light),
           window = fmax(1 - pow(distance_squared / 36, 2), 0);
    vec3d ambient = add_scaled(scale_vector((vec3d){.x = 1, .y = 0.9, .z = 0.8}, sky_weight),
                               (vec3d){.x = 0.2, .y = 0.1, .z = 0}, 1 - sky_weight);
    vec3d radiance = scale_vector(multiply_vectors(hit.color, ambient),
                                  (1 - compute_specular_albedo(hit.roughness, dot(hit.normal, view))) / M_PI);
    radiance = add_scaled(
        radiance,
        evaluate_direct_light(hit, view, normalize((vec3d){.x = -1, .y = 2, .z = 2}), scale_vector(ones, 1.5)), 1);
    radiance =
        add_scaled(radiance, evaluate_direct_light(hit, view, normalize(to_light), (vec3d){.x = 1, .y = 0.5, .z = 0.2}),
                   30 * window * window / distance_squared);
    double transmittance = exp(-0.02 * hit.distance);
    return add_scaled(scale_vector(radiance, transmittance), (vec3d){.x = 0.3, .y = 0.3, .z = 0.2}, 1 - transmittance);
}

// Khronos PBR Neutral, then sRGB.
static vec3d tonemap_to_srgb(vec3d radiance) {
    double min_channel = fmin(radiance.x, fmin(radiance.y, radiance.z));
    radiance = add_scaled(radiance, ones, min_channel < 0.08 ? 6.25 * min_channel * min_channel - min_channel : -0.04);
    double peak = fmax(radiance.x, fmax(radiance.y, radiance.z));
    if (peak > 0.76) {
        double compressed_peak = 1 - 0.24 * 0.24 / (peak - 0.52),
               desaturation = 1 - 1 / (0.15 * (peak - compressed_peak) + 1);
        radiance = add_scaled(scale_vector(radiance, compressed_peak / peak * (1 - desaturation)), ones,
                              compressed_peak * desaturation);
    }
    return (vec3d){.x = rf_srgb_from_linear((float)radiance.x),
                   .y = rf_srgb_from_linear((float)radiance.y),
                   .z = rf_srgb_from_linear((float)radiance.z)};
}

struct image ray_caster_render(int width, int height) {
    constexpr int SAMPLE_GRID_SIZE = 8; // rays per pixel along each axis
    double focal_length = height / 2.0 / tan(25 * M_PI / 180);
    struct image image;
    rf_image_init(&image, width, height, 3);
    for (int y = 0; y < height; y++)
        for (int x = 0; x < width; x++) {
            vec3d sum = scale_vector(ones, 0.5);
            for (int sample_y = 0; sample_y < SAMPLE_GRID_SIZE; sample_y++)
                for (int sample_x = 0; sample_x < SAMPLE_GRID_SIZE; sample_x++) {
                    vec3d ray = normalize((vec3d){.x = x + (sample_x + 0.5) / SAMPLE_GRID_SIZE - width / 2.0,
                                                  .y = height / 2.0 - y - (sample_y + 0.5) / SAMPLE_GRID_SIZE,
                                                  .z = -focal_length});
                    sum = add_scaled(sum, tonemap_to_srgb(compute_radiance(ray)),
                                     255.0 / (SAMPLE_GRID_SIZE * SAMPLE_GRID_SIZE));
                }
            uint8_t *pixel = rf_image_get_pixel(&image, x, y);
            pixel[0] = (uint8_t)sum.x;
            pixel[1] = (uint8_t)sum.y;
            pixel[2] = (uint8_t)sum.z;
        }
    return image;
}
