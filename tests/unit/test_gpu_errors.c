// GL errors and incomplete framebuffers become error codes.
#include "gpu/context.h"
#include "gpu/target.h"
#include "support.h"

// The context is not finished: after Mesa is unloaded, LeakSanitizer would report its caches as leaks.
TEST(driver_errors_are_reported) {
    struct gpu_context context;
    struct rf_error error;
    assert_success(rf_gpu_context_init(&context, (struct gpu_context_desc){.device_index = DEVICE_SOFTWARE}, &error),
                   &error);
    GLuint unrenderable_texture = rf_target_create_texture(GL_RGB9_E5, 8, 8, 1, false);
    assert_error_code(rf_target_create_framebuffer(unrenderable_texture, 0, 1, &error), &error, RF_ERROR_DRIVER);
    glEnable(GL_RGBA8);
    assert_error_code(rf_gpu_check_errors("testing", &error), &error, RF_ERROR_DRIVER);
    assert_error_mentions(&error, "glEnable");
}

TEST_MAIN(TEST_ENTRY(driver_errors_are_reported))
