base_sources = files(
  'base64.c',
  'claim_table.c',
  'deflate.c',
  'error.c',
  'file.c',
  'hash.c',
  'input_log.c',
  'json.c',
  'memory.c',
  'settings.c',
  'string_utils.c',
  'system.c',
  'utf16.c',
  'watchdog.c',
)

base_dependencies = [
  cc.find_library('m'),
  dependency('threads'),
  dependency('jansson', include_type: 'system'),
  dependency('libisal', include_type: 'system'),
  dependency('libxxhash', include_type: 'system'),
]
base_includes = [public_includes, include_directories('..')]
base_archive = static_library('base', base_sources, include_directories: base_includes,
                              dependencies: base_dependencies, kwargs: archive_options)
base = declare_dependency(include_directories: base_includes, dependencies: base_dependencies, link_with: base_archive)
