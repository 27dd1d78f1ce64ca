// The installed libraries: exported symbols, headers, pkg-config files and examples.
#include "support.h"

// Installs under ./root, and makes pkg-config and the dynamic loader use only that copy.
#define WITH_INSTALLATION                                                                                              \
    "set -e; meson install -C \"$BUILD\" --no-rebuild --quiet --destdir \"$PWD/root\";"                                \
    "lib=$(dirname \"$(find \"$PWD/root\" -name librender-frames.so)\");"                                              \
    "include=$(dirname \"$(find \"$PWD/root\" -name render.h)\");"                                                     \
    "examples=$(find \"$PWD/root\" -name example);"                                                                    \
    "export PKG_CONFIG_SYSROOT_DIR=\"$PWD/root\" PKG_CONFIG_LIBDIR=\"$lib/pkgconfig\" LD_LIBRARY_PATH=\"$lib\";"       \
    "export PKG_CONFIG_ALLOW_SYSTEM_CFLAGS=1 PKG_CONFIG_ALLOW_SYSTEM_LIBS=1;"
#define STRICT_WARNINGS "-Wall -Wextra -pedantic -Werror "

static const struct {
    const char *name, *header;
} LIBRARIES[] = {{"render-frames-compare", "compare.h"}, {"render-frames", "render.h"}};

// The compiler lists the declarations, independently of the script that generates the linker's export list.
TEST(each_library_exports_exactly_the_functions_of_its_header) {
    for (size_t i = 0; i < ARRAY_SIZE(LIBRARIES); i++)
        run_command(WITH_INSTALLATION
                    "name=%s; header=%s;"
                    "$CC $(pkg-config --cflags $name) -fsyntax-only -aux-info declarations -x c \"$include/$header\";"
                    "grep \"/$header:.* extern \" declarations | sed 's/ (.*//; s/.*[ *]//' | sort > expected;"
                    "nm -D --defined-only -j \"$lib/lib$name.so\" | sort > actual;"
                    "diff expected actual; test -s actual; test -z \"$(grep -v ^rf_ actual)\";"
                    "readelf -d \"$lib/lib$name.so\" | grep \"SONAME.*lib$name.so.0\"",
                    LIBRARIES[i].name, LIBRARIES[i].header);
}

TEST(the_compare_library_does_not_load_gl) {
    run_command(WITH_INSTALLATION "ldd \"$lib/librender-frames-compare.so\" > dependencies;"
                                  "grep libpng dependencies; test -z \"$(grep -E 'lib(E)?GL' dependencies)\"");
}

TEST(the_installed_tool_captures_from_a_path_with_a_space) {
    run_command(WITH_INSTALLATION "test \"$(readelf -d \"$lib\"/render-frames/*capture.so | grep -c NEEDED)\" = 1;"
                                  "mv root 'new root'; \"$(find 'new root' -path '*/bin/render-frames')\" --capture "
                                  "--out a.png -- \"$BUILD/tests/capture_vulkan_program\"");
    expect_color("a.png", 0, 0, 200, 0);
}

TEST(each_header_compiles_as_c11_and_cxx17) {
    expect_command(0, "compare.h\nerror.h\nrender.h\n",
                   WITH_INSTALLATION "flags=\"" STRICT_WARNINGS "-fsyntax-only $(pkg-config --cflags render-frames)\";"
                                     "for header in $(ls \"$include\"); do"
                                     "  echo \"#include <render-frames/$header>\" > source;"
                                     "  $CC $flags -std=c11 -x c source; $CXX $flags -std=c++17 -x c++ source;"
                                     "  echo $header;"
                                     "done");
}

TEST(a_cxx_program_links_to_both_libraries) {
    write_text("main.cpp", "#include <render-frames/compare.h>\n#include <render-frames/render.h>\n"
                           "int main() { rf_image_release(nullptr); rf_render_close_renderer(nullptr); }\n");
    run_command(WITH_INSTALLATION
                "$CXX main.cpp $(pkg-config --cflags --libs render-frames render-frames-compare); ./a.out");
}

TEST(the_compare_example_creates_and_checks_its_golden) {
    run_command(WITH_INSTALLATION "$CC -std=c11 " STRICT_WARNINGS "\"$examples/compare/test_gradient.c\" "
                                  "$(pkg-config --cflags --libs render-frames-compare) -lcmocka");
    expect_command(1, "goldens/gradient.png", WITH_INSTALLATION "./a.out");
    run_command(WITH_INSTALLATION "mv failures/gradient.actual.png actual.png; RENDER_FRAMES_UPDATE=1 ./a.out;"
                                  "image-diff goldens/gradient.png actual.png; ./a.out");
}

TEST(the_render_example_matches_the_tool) {
    run_command(WITH_INSTALLATION "$CC -std=c11 " STRICT_WARNINGS "\"$examples/render/render_ppm.c\" "
                                  "$(pkg-config --cflags --libs render-frames); ./a.out portal 1.5 example.ppm");
    run_command("render-frames --scene portal --size 640x360 --start 1.5 --out tool.png && image-diff --profile exact "
                "tool.png example.ppm");
}

TEST_MAIN(TEST_ENTRY(each_library_exports_exactly_the_functions_of_its_header),
          TEST_ENTRY(the_compare_library_does_not_load_gl),
          TEST_ENTRY(the_installed_tool_captures_from_a_path_with_a_space),
          TEST_ENTRY(each_header_compiles_as_c11_and_cxx17), TEST_ENTRY(a_cxx_program_links_to_both_libraries),
          TEST_ENTRY(the_compare_example_creates_and_checks_its_golden),
          TEST_ENTRY(the_render_example_matches_the_tool))
