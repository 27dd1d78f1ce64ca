# image-diff links only these, so that it starts fast and needs no GL.
compare_tool_sources = files(
  'cli/command.c',
  'cli/result_output.c',
  'cli/rule_flags.c',
  'process/process.c',
  'process/worker_pool.c',
  'report/formatters.c',
  'report/images.c',
  'report/message.c',
  'report/page.c',
  'report/pair_task.c',
  'report/pairs.c',
  'report/report.c',
  'report/result_entry.c',
  'report/results.c',
  'report/results_json.c',
)

render_tool_sources = files(
  'options/device.c',
  'options/shot_arguments.c',
  'process/script_host.c',
  'sequence/compiler_pool.c',
  'sequence/contact_sheet.c',
  'sequence/description.c',
  'sequence/frame_directory.c',
  'sequence/job.c',
  'sequence/transcoder.c',
  'sequence/video_encoder.c',
  'sequence/visibility.c',
  'suite/accept.c',
  'suite/audit.c',
  'suite/case_runner.c',
  'suite/case_state.c',
  'suite/external_frame.c',
  'suite/frame_check.c',
  'suite/golden.c',
  'suite/golden_directory.c',
  'suite/image_binding.c',
  'suite/lua_values.c',
  'suite/object_map.c',
  'suite/raster.c',
  'suite/region.c',
  'suite/rendered_frame.c',
  'suite/shot_cache.c',
  'suite/shot_library.c',
  'suite/source_cache.c',
  'suite/suite.c',
  'suite/suite_file.c',
  'suite/suite_script.c',
  'suite/test_case.c',
)

compare_tools_archive = static_library('compare_tools', compare_tool_sources, dependencies: compare, kwargs: archive_options)
compare_tools = declare_dependency(include_directories: '.', dependencies: compare, link_with: compare_tools_archive)
render_tools_archive = static_library('render_tools', render_tool_sources, dependencies: [compare_tools, render],
                                      kwargs: archive_options)
render_tools = declare_dependency(dependencies: [compare_tools, render], link_with: render_tools_archive)
