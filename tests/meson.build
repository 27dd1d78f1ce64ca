# tests/unit/test_NAME.c calls the modules.
unit_tests = [
  'ambient_light',
  'animation',
  'camera',
  'camera_file',
  'batch',
  'capture',
  'compare_threads',
  'comparison',
  'deflate',
  'executor',
  'file',
  'flags',
  'flicker',
  'fuzz',
  'geometry',
  'glsl',
  'gltf_import',
  'golden_api',
  'golden_files',
  'gpu_errors',
  'image_files',
  'image_meaning',
  'image_shader',
  'lighting',
  'lowering',
  'map_packing',
  'materials',
  'memory',
  'model_formats',
  'model_import',
  'model_parsers',
  'model_scene',
  'object_id',
  'passes',
  'process',
  'profiles',
  'random_scenes',
  'render_host',
  'render_library',
  'report',
  'rule_flags',
  'scene_file',
  'script',
  'seeded',
  'sequence',
  'shadow',
  'shot',
  'snapshot',
  'stability',
  'strings',
  'suite',
  'suite_sources',
  'texture',
  'texture_filter',
  'threads',
  'video',
  'view',
  'visibility',
]

# tests/cli/test_NAME.c runs the tools. The slowest come first.
cli_tests = [
  'reference',
  'scenes',
  'faults',
  'render',
  'gltf',
  'models',
  'sequence',
  'shaders',
  'light',
  'editing',
  'install',
  'capture',
  'compare',
  'formats',
  'goldens',
  'gpu_profile',
  'guards',
  'language',
  'limits',
  'manual',
  'outputs',
  'report',
  'revisions',
  'sources',
  'stored',
]

cmocka = dependency('cmocka', include_type: 'system', required: false, disabler: true)
test_options = {'build_by_default': false}

support_sources = files(
  'support/archive_writer.c',
  'support/gltf_writer.c',
  'support/linear_render.c',
  'support/ray_caster.c',
  'support/scene_fixture.c',
  'support/shot_fixture.c',
  'support/support.c',
)
support_dependencies = [render, render_tools.partial_dependency(includes: true), cmocka, stb]
library_support = declare_dependency(
  include_directories: 'support', dependencies: support_dependencies,
  link_with: static_library('support', support_sources, dependencies: support_dependencies, kwargs: test_options))
support = [library_support, render_tools]
broken_device = shared_library('broken_device', 'support/broken_device.c', override_options: ['b_sanitize=none'],
                               dependencies: cc.find_library('dl'), build_by_default: false)
capture_programs = []
foreach name, apis : {'capture_program': ['egl', 'gl', 'x11'], 'capture_vulkan_program': ['vulkan', 'x11']}
  api_dependencies = []
  foreach api : apis
    api_dependencies += dependency(api, include_type: 'system')
  endforeach
  capture_programs += executable(name, 'support' / name + '.c', dependencies: api_dependencies,
                                 override_options: ['b_sanitize=none'], build_by_default: false)
endforeach
# These targets put the examples in compile_commands.json, for clang-tidy.
foreach name, directory : {'engine': 'engine', 'render_ppm': 'render', 'test_gradient': 'compare'}
  executable(name, '../example' / directory / name + '.c', dependencies: [render, cmocka], kwargs: test_options)
endforeach
executable('print_shaders', 'support/print_shaders.c', dependencies: support, kwargs: test_options)

environment = environment({'SOURCE': meson.project_source_root(), 'BUILD': meson.project_build_root()})
# Some tests make allocations fail.
environment.append('ASAN_OPTIONS', 'allocator_may_return_null=1', 'quarantine_size_mb=32', 'malloc_context_size=12', separator: ':')
environment.append('TSAN_OPTIONS', 'suppressions=' + meson.current_source_dir() / 'support/tsan.supp', separator: ':')
# For the programs that cli_install compiles, which need the sanitizer runtimes of this build.
foreach variable, compiler : {'CC': cc, 'CXX': cxx}
  sanitizer_flags = get_option('b_sanitize') == 'none' ? [] : ['-fsanitize=' + get_option('b_sanitize')]
  environment.set(variable, compiler.cmd_array() + sanitizer_flags, separator: ' ')
endforeach
# The unit tests' frames are small, so compiling shaders dominates. The tools choose this for short jobs themselves.
environment.set('GALLIVM_PERF', 'nopt')
environment.prepend('PATH', meson.project_build_root())

# The slowest tests start first, so that none runs alone at the end.
priorities = {'cli_scenes': 2, 'cli_reference': 2, 'unit_random_scenes': 1, 'unit_render_library': 1, 'unit_fuzz': 1}

foreach suite, names : {'cli': cli_tests, 'unit': unit_tests}
  foreach name : names
    test_name = suite + '_' + name
    # The ThreadSanitizer build runs only these, so it need not compile the tools.
    uses_tools = not name.endswith('threads')
    program = executable(test_name, suite / 'test_@0@.c'.format(name), dependencies: uses_tools ? support : library_support,
                         kwargs: test_options)
    tool_targets = uses_tools ? [commands, broken_device, capture_programs] : []
    installed_targets = name in ['install', 'manual'] ? [man_pages, libraries] : []
    test(test_name, program, suite: suite, env: environment, timeout: 1800, priority: priorities.get(test_name, 0),
         depends: [tool_targets, installed_targets])
  endforeach
endforeach
