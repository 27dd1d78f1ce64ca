#include "script/particle_node.h"

#include "scene/particle_system.h"
#include "script/node_field.h"

// A ramp is one value, or a list of up to 8 values over a particle's lifetime.
static void read_ramp(struct loader *loader, const struct field *field, struct ramp *ramp, field_reader *read,
                      bool is_list) {
    struct field element = *field;
    element.read = read;
    ramp->count = is_list ? (int)rf_field_check_list_length(loader, field, 1, ARRAY_SIZE(ramp->values),
                                                            "one value, or a list of up to 8")
                          : 1;
    for (int i = 0; i < ramp->count; i++) {
        if (is_list)
            lua_rawgeti(loader->lua, -1, i + 1);
        else
            lua_pushvalue(loader->lua, -1);
        rf_field_read_or_bind(loader, &element, &ramp->values[i]);
    }
}

static void read_number_ramp(struct loader *loader, const struct field *field, void *value) {
    read_ramp(loader, field, value, rf_field_read_number, lua_istable(loader->lua, -1));
}

static void read_color_ramp(struct loader *loader, const struct field *field, void *value) {
    bool is_list = lua_istable(loader->lua, -1);
    for (int i = 1; is_list && i <= 3; i++, lua_pop(loader->lua, 1))
        is_list = lua_rawgeti(loader->lua, -1, i) != LUA_TNUMBER;
    read_ramp(loader, field, value, rf_field_read_color, is_list);
}

static void read_bursts(struct loader *loader, const struct field *field, void *value) {
    static const struct field fields[] = {
        {"t", rf_field_read_number, offsetof(struct burst, time), LENGTH_RANGE, .is_constant = true},
        {"count", rf_field_read_integer, offsetof(struct burst, count), 0, MAX_PARTICLES, .is_constant = true},
        {"every", rf_field_read_number, offsetof(struct burst, interval_seconds), 0.01, 1e9, .is_constant = true},
        {},
    };
    static const char expected[] = "a list of up to 100 tables such as { t = 1, count = 50 }";
    struct node *node = value;
    size_t count = rf_field_check_list_length(loader, field, 0, 100, expected);
    for (size_t i = 1; i <= count; i++, lua_pop(loader->lua, 1)) {
        if (lua_rawgeti(loader->lua, -1, (lua_Integer)i) != LUA_TTABLE)
            rf_field_raise_value_error(loader, field, expected);
        rf_field_read_table(
            loader, &(struct field_set){.fields = fields, .values = LIST_ADD(node->particles.bursts, (struct burst){})},
            1, false, 0);
    }
}

#define PARTICLE_SHAPE_FIELD                                                                                           \
    {"shape", rf_field_read_enum, NODE_OFFSET(particles.shape), .choices = particle_shape_names, .is_constant = true}
#define PARTICLE_SIZE_FIELD(name) {name, read_number_ramp, NODE_OFFSET(particles.size), LENGTH_RANGE}
#define PARTICLE_COLOR_FIELDS                                                                                          \
    {"color", read_color_ramp, NODE_OFFSET(particles.color)},                                                          \
        {"opacity", read_number_ramp, NODE_OFFSET(particles.opacity), 0, 1}
static const char *const particle_shape_names[] = {"soft", "disc", "square", "point", "streak", nullptr};
const struct field rf_particles_fields[] = {
    {"positions", rf_field_read_points, NODE_OFFSET(particles.positions), .component_count = 3,
     .array_length = MAX_PARTICLES},
    PARTICLE_SHAPE_FIELD,
    PARTICLE_SIZE_FIELD("size"),
    PARTICLE_COLOR_FIELDS,
    {},
};
const struct field rf_emitter_fields[] = {
    PARTICLE_SHAPE_FIELD,
    PARTICLE_SIZE_FIELD("size"),
    PARTICLE_COLOR_FIELDS,
    {"rate", rf_field_read_number, NODE_OFFSET(particles.rate), 0, MAX_PARTICLES},
    {"bursts", read_bursts, .is_constant = true},
    {"life", rf_field_read_vec2, NODE_OFFSET(particles.lifetime_range), 1e-3, 1e6},
    {"velocity", rf_field_read_vec3, NODE_OFFSET(particles.velocity)},
    {"spread", rf_field_read_scale, NODE_OFFSET(particles.velocity_spread), LENGTH_RANGE},
    {"speed", rf_field_read_number, NODE_OFFSET(particles.speed), LENGTH_RANGE},
    {"extent", rf_field_read_scale, NODE_OFFSET(particles.position_spread), LENGTH_RANGE},
    {"gravity", rf_field_read_vec3, NODE_OFFSET(particles.gravity)},
    {"drag", rf_field_read_number, NODE_OFFSET(particles.drag), 0, 1e4},
    {"streak", rf_field_read_number, NODE_OFFSET(particles.streak_seconds), 0, 100},
    {"warmup", rf_field_read_number, NODE_OFFSET(particles.warmup_seconds), 0, 60, .is_constant = true},
    {},
};
const struct field rf_trail_fields[] = {
    PARTICLE_SIZE_FIELD("width"),
    PARTICLE_COLOR_FIELDS,
    {"seconds", rf_field_read_number, NODE_OFFSET(particles.trail_seconds), 1e-3, 1e4},
    {"break_distance", rf_field_read_number, NODE_OFFSET(particles.break_distance), LENGTH_RANGE},
    {},
};

void rf_particle_node_configure_material(struct node *node) {
    static const enum alpha_falloff falloffs[] = {[PARTICLE_SOFT] = FALLOFF_GLOW,
                                                  [PARTICLE_DISC] = FALLOFF_DISC,
                                                  [PARTICLE_STREAK] = FALLOFF_STREAK,
                                                  [PARTICLE_RIBBON] = FALLOFF_BAND};
    struct material *material = &node->material;
    enum particle_shape shape = node->particles.shape;
    material->falloff = falloffs[shape];
    bool is_opaque = material->falloff == FALLOFF_NONE && !material->maps[MAP_COLOR] &&
                     node->particles.opacity.count == 1 && node->particles.opacity.values[0].x == 1;
    if (material->blend == BLEND_UNSET && !is_opaque)
        material->blend = BLEND_ALPHA;
}
