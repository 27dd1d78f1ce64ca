#include "scene/particle_system.h"

#include "base/hash.h"

float rf_time_field_list_get_scale(const struct time_field_list *fields, const struct world *world, vec3s point) {
    float rate = 1;
    LIST_FOR_EACH (item, *fields) {
        const struct time_field *field = &(*item)->time_field;
        if ((*item)->world != world)
            continue;
        float distance = glms_vec3_distance(point, rf_mat4_get_translation((*item)->matrix)) /
                         (field->radius * rf_mat4_get_max_scale((*item)->matrix));
        if (distance < field->outer_fraction)
            rate *=
                distance <= field->inner_fraction
                    ? field->rate
                    : glm_lerp(field->rate, 1, glm_smoothstep(field->inner_fraction, field->outer_fraction, distance));
    }
    return rate;
}

// The closed-form solution for constant gravity and drag, so that a partial step lies on the path of the full step.
static void integrate_particle(struct particle *particle, const struct particle_params *emitter, float seconds) {
    float x = emitter->drag * seconds;
    float velocity_factor = x < 0.1F ? 1 - x / 2 + x * x / 6 - x * x * x / 24 : (1 - expf(-x)) / x;
    float gravity_factor = x < 0.1F ? 0.5F - x / 6 + x * x / 24 : (1 - velocity_factor) / x;
    particle->position =
        rf_vec3_add_scaled(rf_vec3_add_scaled(particle->position, particle->velocity, seconds * velocity_factor),
                           emitter->gravity, seconds * seconds * gravity_factor);
    particle->velocity = rf_vec3_add_scaled(glms_vec3_scale(particle->velocity, 1 - x * velocity_factor),
                                            emitter->gravity, seconds * velocity_factor);
    particle->age += seconds;
}

static vec3s sample_uniform_offset(uint64_t *random_state, vec3s spread) {
    for (int axis = 0; axis < 3; axis++)
        spread.raw[axis] *= 2 * (float)rf_random_generate_double(random_state) - 1;
    return spread;
}

// `age` is the particle's age at the end of the step, in the node's local time.
static void spawn_particle(struct particle_system *system, const struct node *node, struct time_step step, double age) {
    const struct particle_params *emitter = &node->particles;
    float height = 2 * (float)rf_random_generate_double(&system->random_state) - 1;
    float angle = TWO_PI * (float)rf_random_generate_double(&system->random_state);
    float ring_radius = sqrtf(1 - height * height);
    vec3s velocity =
        glms_vec3_add(emitter->velocity, sample_uniform_offset(&system->random_state, emitter->velocity_spread));
    velocity = rf_vec3_add_scaled(velocity, VEC3(ring_radius * cosf(angle), height, ring_radius * sinf(angle)),
                                  emitter->speed);
    vec3s origin = glms_vec3_lerp(rf_mat4_get_translation(node->matrix), step.start_position,
                                  age > 0 ? (float)(age / (node->time - step.start_time)) : 0);
    struct particle particle = {.velocity = rf_mat4_transform_direction(node->matrix, velocity), .world = node->world};
    particle.position = glms_vec3_add(
        origin, rf_mat4_transform_direction(node->matrix,
                                            sample_uniform_offset(&system->random_state, emitter->position_spread)));
    particle.lifetime = glm_lerp(emitter->lifetime_range.x, emitter->lifetime_range.y,
                                 (float)rf_random_generate_double(&system->random_state));
    integrate_particle(&particle, emitter, (float)age);
    if (particle.age < particle.lifetime)
        LIST_PUSH(system->particles, particle);
}

static void spawn_bursts(struct particle_system *system, const struct node *node, struct time_step step) {
    LIST_FOR_EACH (burst, node->particles.bursts) {
        double time = burst->time;
        if (burst->interval_seconds > 0 && node->time > time)
            time += burst->interval_seconds * floor((node->time - time) / burst->interval_seconds);
        bool is_in_step = (time > step.start_time || step.is_first) && time <= node->time;
        for (int i = 0; is_in_step && i < burst->count && system->particles.count <= step.particle_budget; i++)
            spawn_particle(system, node, step, fmin(node->time - time, node->time - step.start_time));
    }
}

static void emit_particles(struct particle_system *system, const struct node *node, struct time_step step) {
    const struct particle_params *emitter = &node->particles;
    if (glms_vec3_distance(step.start_position, rf_mat4_get_translation(node->matrix)) > emitter->break_distance)
        step.start_position = rf_mat4_get_translation(node->matrix);
    if (step.is_first)
        step.start_time -= emitter->warmup_seconds;
    system->spawn_accumulator += emitter->rate * (node->time - step.start_time);
    while (system->spawn_accumulator >= 1 && system->particles.count <= step.particle_budget) {
        system->spawn_accumulator--;
        spawn_particle(system, node, step, system->spawn_accumulator / emitter->rate);
    }
    spawn_bursts(system, node, step);
}

bool rf_particle_system_step_emitter(struct particle_system *system, const struct node *node,
                                     const struct time_field_list *fields, struct time_step step,
                                     struct rf_error *error) {
    const struct particle_params *emitter = &node->particles;
    size_t kept_count = 0;
    LIST_FOR_EACH (particle, system->particles) {
        float rate =
            node->uses_local_time ? rf_time_field_list_get_scale(fields, particle->world, particle->position) : 1;
        integrate_particle(particle, emitter, (float)step.delta_seconds * rate);
        if (particle->age < particle->lifetime)
            system->particles.items[kept_count++] = *particle;
    }
    system->particles.count = kept_count;
    if (node->effective_visible)
        emit_particles(system, node, step);
    if (system->particles.count > step.particle_budget)
        return FAIL(
            error, RF_ERROR_LIMIT_EXCEEDED,
            "%s: the emitters have more than %d particles in total, which is the limit; reduce 'rate' or 'life'",
            node->source_location, MAX_PARTICLES);
    return true;
}

void rf_particle_system_step_trail(struct particle_system *system, const struct node *node, struct time_step step) {
    float seconds = (float)(node->time - step.start_time), lifetime = node->particles.trail_seconds;
    vec3s head = rf_mat4_get_translation(node->matrix);
    struct particle *points = system->particles.items;
    size_t count = system->particles.count, dropped_count = 0;
    if (!node->effective_visible || (count && points[count - 1].world != node->world) ||
        glms_vec3_distance(head, step.start_position) > node->particles.break_distance)
        count = 0;
    // Replace the head if the previous point is very recent, so that slow local time does not accumulate points.
    if (count >= 2 && points[count - 2].age < lifetime / 64)
        count--;
    for (size_t i = 0; i < count; i++) {
        points[i].age += seconds;
        points[i].lifetime = lifetime;
        if (points[i].age >= lifetime)
            dropped_count = i; // keep the newest expired point, which sets the tail's direction
    }
    system->particles.count = count - dropped_count;
    if (dropped_count)
        rf_memory_move(points, points + dropped_count, system->particles.count * sizeof *points);
    LIST_PUSH(system->particles, (struct particle){.position = head, .lifetime = lifetime, .world = node->world});
}
