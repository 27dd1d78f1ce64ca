#include "view/rays.h"

// Inverts the rows of the view-projection matrix that give x, y and the depth.
struct view_rays rf_view_compute_rays(const struct view *view) {
    static const int row_indices[] = {0, 1, 3};
    mat4s matrix = rf_view_get_depth_projection(view);
    double rows[3][3], cofactors[3][3], determinant = 0;
    for (int row = 0; row < 3; row++)
        for (int axis = 0; axis < 3; axis++)
            rows[row][axis] = matrix.raw[axis][row_indices[row]];
    for (int row = 0; row < 3; row++)
        for (int axis = 0; axis < 3; axis++) {
            const double *next = rows[(row + 1) % 3], *last = rows[(row + 2) % 3];
            cofactors[row][axis] =
                next[(axis + 1) % 3] * last[(axis + 2) % 3] - next[(axis + 2) % 3] * last[(axis + 1) % 3];
        }
    for (int axis = 0; axis < 3; axis++)
        determinant += rows[0][axis] * cofactors[0][axis];
    struct view_rays rays = {};
    for (int axis = 0; axis < 3; axis++) {
        rays.at_origin[axis] = (cofactors[2][axis] - cofactors[0][axis] - cofactors[1][axis]) / determinant;
        if (view->is_orthographic) {
            rays.direction[axis] = cofactors[2][axis] / determinant;
            rays.at_origin[axis] =
                -(cofactors[0][axis] * (1.0 + matrix.m30) + cofactors[1][axis] * (1.0 + matrix.m31)) / determinant;
        }
        rays.dx[axis] = 2 * cofactors[0][axis] / (determinant * view->options->width);
        rays.dy[axis] = 2 * cofactors[1][axis] / (determinant * view->options->height);
    }
    return rays;
}
