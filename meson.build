project('render-frames', ['c', 'cpp'], version: '0.3.2', license: 'MIT', meson_version: '>= 1.0',
        default_options: ['buildtype=release', 'warning_level=2'])

cc = meson.get_compiler('c')
cxx = meson.get_compiler('cpp')
foreach compiler : [cc, cxx]
  if compiler.get_id() != 'gcc' or compiler.version().version_compare('< 16')
    error('found @0@ @1@, but GCC 16 or later is required; see docs/systems.md'.format(compiler.get_id(),
                                                                                       compiler.version()))
  endif
endforeach

add_project_arguments(
  '-std=c23', '-D_GNU_SOURCE', '-DCGLM_ALL_UNALIGNED', '-DVERSION="@0@"'.format(meson.project_version()),
  # Results must not depend on which instructions the CPU has.
  '-ffp-contract=off', '-fno-math-errno', '-fno-trapping-math', '-fopenmp-simd',
  '-Wshadow', '-Wstrict-prototypes', '-Wmissing-prototypes', '-Wformat=2', '-Wvla', '-Wundef', '-Wwrite-strings',
  '-Wconversion', '-Wno-missing-field-initializers', '-Wno-missing-braces',
  language: 'c')

# glslang is built without RTTI.
add_project_arguments('-std=c++23', '-Wshadow', '-Wconversion', '-fno-rtti', language: 'cpp')

# Each part is compiled once, into an archive that the tools, the shared libraries and the tests link.
archive_options = {'gnu_symbol_visibility': 'hidden', 'pic': true}
# The path is relative to a directory of src/.
precompiled_header = get_option('b_sanitize') == 'none' ? [] : ['../../tests/support/precompiled.h']
public_includes = include_directories('include')
subdir('src/base')
subdir('src/capture')
subdir('src/libcompare')
subdir('src/librender')
subdir('src/tools')

# Loaded on first use, from beside the tools in the build tree.
exr_module = shared_module('render-frames-exr', 'src/libcompare/image/exr_module.cpp', name_prefix: '',
                           include_directories: [public_includes, 'src/libcompare'], dependencies: openexr,
                           gnu_symbol_visibility: 'hidden', install: true, install_dir: module_directory)

commands = [
  executable('render-frames', 'src/tools/cli/render_frames.c', 'src/tools/cli/watch.c',
             dependencies: render_tools, link_depends: [capture_library, exr_module], install: true),
  executable('render-test', 'src/tools/cli/render_test.c', dependencies: render_tools,
             link_depends: [capture_library, exr_module], install: true),
  executable('image-diff', 'src/tools/cli/image_diff.c', dependencies: compare_tools,
             link_depends: exr_module, install: true),
]

library_descriptions = [
  {
    'name': 'render-frames-compare',
    'description': 'Reads, writes and compares images, and checks them against golden files',
    'header': 'compare.h',
    'archive': compare_archive,
    'dependencies': compare_dependencies,
    'link_args': [],
  },
  {
    'name': 'render-frames',
    'description': 'Renders scenes, models and shaders into memory, with no display or GPU',
    'header': 'render.h',
    'archive': render_archive,
    'dependencies': render_dependencies,
    # The library never calls eglTerminate, so Mesa's threads outlive a dlclose.
    'link_args': ['-Wl,-z,nodelete'],
  },
]
libraries = []
foreach library : library_descriptions
  name = library['name']
  export_map = custom_target(input: 'include/render-frames' / library['header'], output: name + '.map',
                             command: [find_program('scripts/export-map'), '@INPUT@'], capture: true)
  libraries += shared_library(name, link_whole: library['archive'], dependencies: library['dependencies'],
                              link_args: ['-Wl,--version-script=' + export_map.full_path(), library['link_args']],
                              link_depends: export_map, version: meson.project_version(), soversion: 0, install: true)
  # Flags instead of the target, whose private dependencies would make users install their development packages.
  import('pkgconfig').generate(name: name, description: library['description'], libraries: ['-L${libdir}', '-l' + name])
endforeach
install_subdir('include/render-frames', install_dir: get_option('includedir'))

man_pages = []
foreach command : commands
  if not meson.is_cross_build() # a page is generated from the command's --help
    man_pages += custom_target(output: command.name() + '.1', command: [find_program('scripts/man-page'), command],
                               capture: true, install: true, install_dir: get_option('mandir') / 'man1')
  endif
  install_data('scripts/completion.bash', rename: command.name(),
               install_dir: get_option('datadir') / 'bash-completion/completions')
endforeach
documentation_directory = get_option('datadir') / 'doc/render-frames'
install_data('README.md', 'CHANGELOG.md', 'LICENSE', install_dir: documentation_directory)
foreach directory : ['ci', 'docs', 'example']
  install_subdir(directory, install_dir: documentation_directory)
endforeach

# Meson's default target includes the tests, so scripts/package turns them off.
if get_option('tests')
  subdir('tests')
endif
