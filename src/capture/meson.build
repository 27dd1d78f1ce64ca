# The library that the tools preload into a captured program. It links only libc: the other packages supply headers.
capture_sources = files(
  'clock_hooks.c',
  'entropy_hooks.c',
  'gl_hooks.c',
  'gl_readback.c',
  'interpose.c',
  'present.c',
  'scheduler.c',
  'settings.c',
  'virtual_clock.c',
  'vulkan_layer.c',
  'vulkan_readback.c',
  'wait_hooks.c',
)

capture_headers = []
foreach name : ['egl', 'gl', 'vulkan', 'x11']
  capture_headers += dependency(name, include_type: 'system').partial_dependency(compile_args: true, includes: true)
endforeach

capture_directory = get_option('libdir') / 'render-frames'
capture_library = shared_library(
  'render-frames-capture', capture_sources, include_directories: '..', implicit_include_directories: false,
  dependencies: capture_headers, gnu_symbol_visibility: 'hidden',
  # libc declares some parameters nonnull that its functions accept as null.
  c_args: ['-fno-delete-null-pointer-checks', '-ftls-model=initial-exec'], link_args: '-Wl,-Bsymbolic-functions',
  # A sanitizer's runtime cannot be loaded into a program that was built without it.
  override_options: ['b_sanitize=none', 'b_lto=false'], install: true, install_dir: capture_directory)
configure_file(input: 'vulkan_layer.json.in', output: 'vulkan_layer.json',
               configuration: {'library_name': capture_library.name()}, install_dir: capture_directory)

# What a tool needs to find the library, and to send input to a display.
capture = declare_dependency(
  compile_args: ['-DINSTALLED_CAPTURE_DIRECTORY="@0@"'.format(get_option('prefix') / capture_directory),
                 '-DRELATIVE_CAPTURE_DIRECTORY="@0@"'.format('..' / capture_directory)],
  dependencies: [dependency('x11', include_type: 'system'), dependency('xcb', include_type: 'system'),
                 dependency('xcb-xtest', include_type: 'system')])
