// A standalone renderer with no dependency on render-test. Usage: engine FILE.ppm WIDTH HEIGHT SECONDS
#include <EGL/egl.h>
#include <GLES3/gl3.h>
#include <stdio.h>
#include <stdlib.h>

static const char *const vertex_source = "#version 300 es\n"
                                         "uniform float time; out vec3 tint;\n"
                                         "void main() {\n"
                                         "    float angle = time + 2.0944 * float(gl_VertexID);\n"
                                         "    tint = vec3(equal(ivec3(gl_VertexID), ivec3(0, 1, 2)));\n"
                                         "    gl_Position = vec4(0.8 * sin(angle), 0.8 * cos(angle), 0.0, 1.0);\n"
                                         "}";
static const char *const fragment_source = "#version 300 es\n"
                                           "precision highp float; in vec3 tint; out vec4 color;\n"
                                           "void main() { color = vec4(sqrt(max(tint, 0.0)), 1.0); }";

static int create_context(int width, int height) {
    EGLDisplay display = eglGetDisplay(EGL_DEFAULT_DISPLAY);
    EGLConfig config = NULL;
    EGLint config_count = 0;
    const EGLint config_attributes[] = {
        EGL_SURFACE_TYPE, EGL_PBUFFER_BIT, EGL_RENDERABLE_TYPE, EGL_OPENGL_ES3_BIT, EGL_RED_SIZE, 8, EGL_ALPHA_SIZE, 8,
        EGL_NONE};
    if (!eglInitialize(display, NULL, NULL) ||
        !eglChooseConfig(display, config_attributes, &config, 1, &config_count) || !config_count)
        return 0;
    EGLSurface surface =
        eglCreatePbufferSurface(display, config, (EGLint[]){EGL_WIDTH, width, EGL_HEIGHT, height, EGL_NONE});
    EGLContext context = eglCreateContext(display, config, NULL, (EGLint[]){EGL_CONTEXT_MAJOR_VERSION, 3, EGL_NONE});
    return eglMakeCurrent(display, surface, surface, context) == EGL_TRUE;
}

static void attach_shader(GLuint program, GLenum stage, const char *source) {
    GLuint shader = glCreateShader(stage);
    glShaderSource(shader, 1, &source, NULL);
    glCompileShader(shader);
    glAttachShader(program, shader);
}

static void draw_triangle(float time) {
    GLuint program = glCreateProgram();
    attach_shader(program, GL_VERTEX_SHADER, vertex_source);
    attach_shader(program, GL_FRAGMENT_SHADER, fragment_source);
    glLinkProgram(program);
    glUseProgram(program);
    glUniform1f(glGetUniformLocation(program, "time"), time);
    glClearColor(0.1F, 0.1F, 0.2F, 1);
    glClear(GL_COLOR_BUFFER_BIT);
    glDrawArrays(GL_TRIANGLES, 0, 3);
}

static int write_ppm(const char *path, int width, int height) {
    FILE *file = fopen(path, "wb");
    if (!file)
        return 0;
    unsigned char (*row)[4] = calloc((size_t)width, sizeof *row);
    fprintf(file, "P6 %d %d 255\n", width, height);
    for (int y = height - 1; row && y >= 0; y--) {
        glReadPixels(0, y, width, 1, GL_RGBA, GL_UNSIGNED_BYTE, row);
        for (int x = 0; x < width; x++)
            fwrite(row[x], 1, 3, file);
    }
    free(row);
    return fclose(file) == 0;
}

int main(int argc, char **argv) {
    if (argc != 5) {
        fputs("usage: engine FILE.ppm WIDTH HEIGHT SECONDS\n", stderr);
        return 2;
    }
    int width = (int)strtol(argv[2], NULL, 10), height = (int)strtol(argv[3], NULL, 10);
    if (!create_context(width, height)) {
        fputs("engine: cannot create an OpenGL ES 3 context\n", stderr);
        return 1;
    }
    draw_triangle(strtof(argv[4], NULL));
    return !write_ppm(argv[1], width, height);
}
