#include "gpu/timer.h"

#include <GLES3/gl31.h>
#include <math.h>

#include <GLES2/gl2ext.h>

// Returns true if an event such as a change of the clock rate has invalidated the queries since the last call.
static bool consume_disjoint_flag(void) {
    GLint is_disjoint = 0;
    glGetIntegerv(GL_GPU_DISJOINT_EXT, &is_disjoint);
    return is_disjoint;
}

void rf_device_timer_begin_interval(struct device_timer *timer) {
    if (!timer->queries.count)
        consume_disjoint_flag();
    GLuint *query = LIST_ADD(timer->queries, 0);
    glGenQueries(1, query);
    glBeginQuery(GL_TIME_ELAPSED_EXT, *query);
}

void rf_device_timer_end_interval(void) {
    glEndQuery(GL_TIME_ELAPSED_EXT);
}

double rf_device_timer_finish(struct device_timer *timer) {
    double seconds = 0;
    bool has_overflow = false;
    LIST_FOR_EACH (query, timer->queries) {
        GLuint nanoseconds = 0;
        glGetQueryObjectuiv(*query, GL_QUERY_RESULT, &nanoseconds);
        glDeleteQueries(1, query);
        has_overflow |= nanoseconds == UINT32_MAX;
        seconds += 1e-9 * nanoseconds;
    }
    LIST_FREE(timer->queries);
    return consume_disjoint_flag() || has_overflow ? NAN : seconds;
}
