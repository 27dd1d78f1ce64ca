// --models: renders many models, each to its own output. A worker process renders whole models, and keeps its GL
// context and programs between them.
#pragma once

#include "batch/batch_setup.h"

// Writes the outputs, batch-manifest.json and an index page. If some models fail, renders the others, and then fails
// with a system error if there was one. The process must have no GL context, and must ignore SIGPIPE.
[[nodiscard]] bool rf_batch_render_models(const struct batch_desc *desc, struct rf_error *error);
