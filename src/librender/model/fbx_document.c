#include "model/fbx_document.h"

#include <string.h>

enum document_section : int { SECTION_OTHER = -1, SECTION_OBJECTS, SECTION_CONNECTIONS };

struct document_parser {
    struct fbx_document *document;
    enum document_section section;
    struct fbx_properties defaults;
};

static enum fbx_property find_property(struct fbx_value name) {
    static const char *const names[FBX_PROPERTY_COUNT] = {"Lcl Translation",
                                                          "Lcl Rotation",
                                                          "Lcl Scaling",
                                                          "RotationOffset",
                                                          "RotationPivot",
                                                          "PreRotation",
                                                          "PostRotation",
                                                          "ScalingOffset",
                                                          "ScalingPivot",
                                                          "DeformPercent",
                                                          "GeometricTranslation",
                                                          "GeometricRotation",
                                                          "GeometricScaling",
                                                          "RotationOrder",
                                                          "RotationActive",
                                                          "RotationSpaceForLimitOnly",
                                                          "InheritType",
                                                          "Active",
                                                          "Weight",
                                                          "d|X",
                                                          "d|Y",
                                                          "d|Z",
                                                          "d|DeformPercent"};
    enum fbx_property property = 0;
    while (property < FBX_PROPERTY_COUNT && !rf_fbx_value_equals_string(name, names[property]))
        property++;
    return property;
}

// Binary files store "name\0\1Class", and ASCII files "Class::name".
static char *parse_object_name(struct fbx_value value) {
    const char *separator =
        value.string && !memchr(value.string, 0, value.length) ? memmem(value.string, value.length, "::", 2) : nullptr;
    const char *start = separator ? separator + 2 : value.string;
    return start ? rf_string_format("%.*s", (int)(value.string + value.length - start), start)
                 : rf_string_duplicate("");
}

static void add_object(const struct document_parser *parser, const struct fbx_record *record) {
    static const char *const kinds[FBX_KIND_COUNT][2] = {[FBX_MODEL] = {"Model"},
                                                         [FBX_GEOMETRY] = {"Geometry", "Mesh"},
                                                         [FBX_SKIN] = {"Deformer", "Skin"},
                                                         [FBX_CLUSTER] = {"Deformer", "Cluster"},
                                                         [FBX_BLEND_SHAPE] = {"Deformer", "BlendShape"},
                                                         [FBX_BLEND_CHANNEL] = {"Deformer", "BlendShapeChannel"},
                                                         [FBX_SHAPE] = {"Geometry", "Shape"},
                                                         [FBX_VERTEX_CACHE] = {"Deformer", "VertexCacheDeformer"},
                                                         [FBX_NURBS_SURFACE] = {"Geometry", "NurbsSurface"},
                                                         [FBX_CONSTRAINT] = {"Constraint"},
                                                         [FBX_ANIM_STACK] = {"AnimationStack"},
                                                         [FBX_ANIM_LAYER] = {"AnimationLayer"},
                                                         [FBX_CURVE_NODE] = {"AnimationCurveNode"},
                                                         [FBX_CURVE] = {"AnimationCurve"}};
    static const char *const constraint_types[] = {[FBX_CONSTRAINT_POSITION] = "Position From Positions",
                                                   [FBX_CONSTRAINT_ROTATION] = "Rotation From Rotations",
                                                   [FBX_CONSTRAINT_SCALE] = "Scale From Scales",
                                                   [FBX_CONSTRAINT_AIM] = "Aim",
                                                   [FBX_CONSTRAINT_IK] = "Single Chain IK"};
    char *name = parse_object_name(record->values[1]);
    struct fbx_object *object =
        LIST_ADD(parser->document->objects,
                 (struct fbx_object){.id = record->values[0].integer, .name = name, .joint_index = -1});
    object->properties = parser->defaults;
    for (enum fbx_object_kind kind = FBX_MODEL; kind < FBX_KIND_COUNT; kind++)
        if (strcmp(record->name, kinds[kind][0]) == 0 &&
            (!kinds[kind][1] || rf_fbx_value_equals_string(record->values[2], kinds[kind][1])))
            object->kind = kind;
    for (enum fbx_constraint_type type = FBX_CONSTRAINT_POSITION; type <= FBX_CONSTRAINT_IK; type++)
        if (rf_fbx_value_equals_string(record->values[2], constraint_types[type]))
            object->constraint_type = type;
}

// A property record is "P: name, type, label, flags, values".
static constexpr size_t PROPERTY_VALUE_INDEX = 4;

static float sanitize_float(double number) {
    return fabs(number) <= FLT_MAX ? (float)number : 0;
}

static void parse_object_record(struct fbx_document *document, struct fbx_object *object,
                                const struct fbx_record *record) {
    static const char *const array_names[] = {"KeyTime",         "KeyValueFloat", "KeyAttrFlags",  "KeyAttrDataFloat",
                                              "KeyAttrRefCount", "Transform",     "TransformLink", "BlendWeights",
                                              "FullWeights",     "Indexes",       "Vertices",      nullptr};
    const struct fbx_value *first_value = record->values, *components = record->values + PROPERTY_VALUE_INDEX;
    enum fbx_property property = find_property(*first_value);
    int array_index = record->array ? rf_string_find_choice(record->name, array_names) : -1;
    if (array_index == FBX_VERTICES && !object->vertex_record)
        object->vertex_record = rf_memory_duplicate(record, 1, sizeof *record);
    else if (array_index >= 0)
        rf_fbx_read_array(record, array_index == FBX_KEY_DATA, &object->arrays[array_index]);
    else if (property < FBX_PROPERTY_COUNT)
        object->properties.values[property] =
            VEC3(sanitize_float(components[0].number), sanitize_float(components[1].number),
                 sanitize_float(components[2].number));
    else if (strcmp(record->name, "DeformPercent") == 0)
        object->properties.values[FBX_DEFORM_PERCENT].x = sanitize_float(first_value->number);
    else if (rf_fbx_value_equals_string(*first_value, "LocalStart"))
        object->start_ticks = (double)components->integer;
    else if (rf_fbx_value_equals_string(*first_value, "LocalStop"))
        object->stop_ticks = (double)components->integer;
    object->uses_dual_quaternions |=
        strcmp(record->name, "SkinningType") == 0 && rf_fbx_value_equals_string(*first_value, "DualQuaternion");
    document->has_subdivision |= strcmp(record->name, "Smoothness") == 0 && first_value->integer > 0;
    document->has_extrapolation |= strstr(record->name, "-Extrapolation") != nullptr;
}

static void parse_application_name(struct fbx_document *document, struct fbx_value name) {
    document->is_from_maya = rf_fbx_value_equals_string(name, "Maya");
    name.length = MIN(name.length, strlen("Blender"));
    document->is_from_blender = rf_fbx_value_equals_string(name, "Blender");
}

// A HumanIK character has a property such as "HipsLink" for each bone.
static bool is_target_property(struct fbx_value name) {
    return rf_fbx_value_equals_string(name, "Constrained Object") ||
           rf_fbx_value_equals_string(name, "Constrained object (Child)") ||
           rf_fbx_value_equals_string(name, "First Joint") ||
           (name.string && memmem(name.string, name.length, "Link", strlen("Link")));
}

static void parse_record(void *context, const struct fbx_record *record) {
    struct document_parser *parser = context;
    struct fbx_document *document = parser->document;
    const struct fbx_value *values = record->values;
    if (record->depth == 0)
        parser->section = rf_string_find_choice(record->name, (const char *const[]){"Objects", "Connections", nullptr});
    else if (parser->section == SECTION_CONNECTIONS)
        LIST_PUSH(document->connections,
                  (struct fbx_connection){.child_id = values[1].integer,
                                          .parent_id = values[2].integer,
                                          .property = find_property(values[3]),
                                          .is_constraint_target = is_target_property(values[3])});
    else if (parser->section == SECTION_OBJECTS && record->depth == 1)
        add_object(parser, record);
    else if (parser->section == SECTION_OBJECTS)
        parse_object_record(document, &document->objects.items[document->objects.count - 1], record);
    else if (strcmp(record->name, "FBXVersion") == 0)
        document->version = (unsigned)values->integer;
    else if (find_property(*values) == FBX_ROTATION_ACTIVE ||
             find_property(*values) == FBX_INHERIT_TYPE) // a default from a property template
        parser->defaults.values[find_property(*values)].x = sanitize_float(values[PROPERTY_VALUE_INDEX].number);
    else if (rf_fbx_value_equals_string(*values, "LastSaved|ApplicationName"))
        parse_application_name(document, values[PROPERTY_VALUE_INDEX]);
}

static int compare_object_ids(const void *left, const void *right) {
    return THREE_WAY_COMPARE((*(const struct fbx_object *const *)left)->id,
                             (*(const struct fbx_object *const *)right)->id);
}

static void connect_objects(struct fbx_document *document) {
    LIST(struct fbx_object *) sorted = {};
    LIST_FOR_EACH (object, document->objects)
        LIST_PUSH(sorted, object);
    if (!sorted.items)
        return;
    LIST_SORT(sorted, compare_object_ids);
    LIST_FOR_EACH (connection, document->connections) {
        struct fbx_object **endpoints[2];
        for (size_t i = 0; i < ARRAY_SIZE(endpoints); i++)
            endpoints[i] = bsearch(
                &(struct fbx_object *){&(struct fbx_object){.id = i ? connection->parent_id : connection->child_id}},
                sorted.items, sorted.count, sizeof *sorted.items, compare_object_ids);
        if (!endpoints[0] || !endpoints[1])
            continue;
        connection->child = *endpoints[0];
        connection->parent = *endpoints[1];
        LIST_PUSH(connection->child->parents, connection);
        LIST_PUSH(connection->parent->children, connection);
    }
    LIST_FREE(sorted);
}

bool rf_fbx_has_vertex_weights(const struct fbx_document *document, const struct fbx_object *channel) {
    LIST_FOR_EACH (weight, channel->arrays[FBX_FULL_WEIGHTS])
        if (*weight != 100)
            return document->is_from_blender;
    return false;
}

static void decode_mesh_vertices(const struct fbx_object *channel) {
    LIST_FOR_EACH (to_blend_shape, channel->parents)
        LIST_FOR_EACH (to_mesh, (*to_blend_shape)->parent->parents) {
            struct fbx_object *mesh = (*to_mesh)->parent;
            if (mesh->vertex_record && !mesh->arrays[FBX_VERTICES].count)
                rf_fbx_read_array(mesh->vertex_record, false, &mesh->arrays[FBX_VERTICES]);
        }
}

void rf_fbx_document_init(struct fbx_document *document, const struct byte_buffer *file) {
    *document = (struct fbx_document){.version = rf_fbx_get_binary_version(file)};
    const vec3s ones = VEC3(1, 1, 1);
    struct document_parser parser = {.document = document,
                                     .section = SECTION_OTHER,
                                     .defaults = {.values = {[FBX_SCALING] = ones,
                                                             [FBX_GEOMETRIC_SCALING] = ones,
                                                             [FBX_ROTATION_ACTIVE] = ones,
                                                             [FBX_ACTIVE] = ones,
                                                             [FBX_WEIGHT] = ones}}};
    add_object(&parser, &(struct fbx_record){});
    rf_fbx_visit_records(file, parse_record, &parser);
    connect_objects(document);
    LIST_FOR_EACH (object, document->objects)
        if (rf_fbx_has_vertex_weights(document, object))
            decode_mesh_vertices(object);
}

void rf_fbx_document_finish(struct fbx_document *document) {
    LIST_FOR_EACH (object, document->objects) {
        for (enum fbx_array array = 0; array < FBX_ARRAY_COUNT; array++)
            LIST_FREE(object->arrays[array]);
        LIST_FREE(object->children);
        LIST_FREE(object->parents);
        free(object->vertex_record);
        free(object->name);
    }
    LIST_FREE(document->objects);
    LIST_FREE(document->connections);
}

struct fbx_object *rf_fbx_find_child(const struct fbx_object *object, enum fbx_object_kind kind, size_t index) {
    for (size_t i = 0; object && i < object->children.count; i++)
        if (object->children.items[i]->child->kind == kind && !index--)
            return object->children.items[i]->child;
    return nullptr;
}

bool rf_fbx_has_parent(const struct fbx_object *object, const struct fbx_object *parent) {
    LIST_FOR_EACH (connection, object->parents)
        if ((*connection)->parent == parent)
            return true;
    return false;
}

const struct fbx_object *rf_fbx_find_object(const struct fbx_document *document, enum fbx_object_kind kind) {
    LIST_FOR_EACH (object, document->objects)
        if (object->kind == kind)
            return object;
    return nullptr;
}
