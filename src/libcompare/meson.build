compare_sources = files(
  'api/arguments.c',
  'api/compare_api.c',
  'api/golden_api.c',
  'api/image_api.c',
  'compare/cells.c',
  'compare/comparison.c',
  'compare/diagnosis.c',
  'compare/flip.c',
  'compare/layers.c',
  'compare/metadata_comparison.c',
  'compare/lossy.c',
  'compare/metrics.c',
  'compare/operand.c',
  'compare/options.c',
  'compare/png_comparison.c',
  'compare/precision.c',
  'compare/row_comparison.c',
  'compare/structure.c',
  'compare/verdict_status.c',
  'image/avif.c',
  'image/adler32.c',
  'image/bmp.c',
  'image/encoder.c',
  'image/exr.c',
  'image/exr_block.c',
  'image/exr_encoder.c',
  'image/exr_layout.c',
  'image/image.c',
  'image/image_file.c',
  'image/image_view.c',
  'image/image_writer.c',
  'image/jpeg.c',
  'image/lazy_library.c',
  'image/metadata.c',
  'image/metadata_types.c',
  'image/netpbm.c',
  'image/orientation.c',
  'image/png_chunk.c',
  'image/png_decoder.c',
  'image/png_fast_encoder.c',
  'image/png_metadata.c',
  'image/png_reader.c',
  'image/radiance.c',
  'image/stb_decoder.c',
  'image/stb_writer.c',
  'image/tga.c',
  'image/tiff.c',
  'image/tiff_page.c',
  'image/webp.c',
)

stb = dependency('stb', include_type: 'system')
openexr = dependency('OpenEXR', version: '>= 3.1', include_type: 'system')

# The installed modules' directory, relative to that of the tools.
module_directory = get_option('libdir') / 'render-frames'
module_path = module_directory
foreach component : module_path.startswith('/') ? [] : get_option('bindir').split('/')
  module_path = '..' / module_path
endforeach
module_configuration = configuration_data()
module_configuration.set_quoted('MODULE_DIRECTORY_FROM_BINDIR', module_path)
configure_file(output: 'module_path.h', configuration: module_configuration)

compare_dependencies = [
  base,
  cc.find_library('dl'),
  # These three are loaded on first use. libtiff 4.5 added per-handle error callbacks.
  dependency('libavif', version: '>= 0.11', include_type: 'system').partial_dependency(compile_args: true),
  dependency('libtiff-4', version: '>= 4.5', include_type: 'system').partial_dependency(compile_args: true),
  dependency('libwebpdemux', include_type: 'system').partial_dependency(compile_args: true),
  dependency('libdeflate', include_type: 'system'),
  dependency('libjpeg', include_type: 'system'),
  dependency('libpng', include_type: 'system'),
  # OpenEXR's C library, without its C++ ones, which are slow to load.
  openexr.partial_dependency(compile_args: true, includes: true),
  cc.find_library('OpenEXRCore'),
  stb.partial_dependency(compile_args: true, includes: true),
]
compare_archive = static_library('compare', compare_sources, dependencies: compare_dependencies, kwargs: archive_options)
compare = declare_dependency(include_directories: '.', dependencies: compare_dependencies, link_with: compare_archive)
