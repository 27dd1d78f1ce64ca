#include "glsl/front_end.h"

#include <cstdlib>
#include <cstring>
#include <glslang/Public/ShaderLang.h>
#include <new>

namespace {

class includer_adapter : public glslang::TShader::Includer {
  public:
    explicit includer_adapter(front_end_includer includer) : callbacks(includer) {}
    IncludeResult *includeSystem(const char *name, const char *parent, size_t /*depth*/) override {
        return failed ? nullptr : read_file(name, parent, true);
    }
    IncludeResult *includeLocal(const char *name, const char *parent, size_t /*depth*/) override {
        return failed ? nullptr : read_file(name, parent, false);
    }
    void releaseInclude(IncludeResult *result) override {
        delete result;
    }

  private:
    IncludeResult *read_file(const char *name, const char *parent, bool is_system) {
        int file_index = 0;
        const char *text = callbacks.read_include(callbacks.context, static_cast<int>(strtol(parent, nullptr, 10)),
                                                  name, is_system, &file_index);
        failed = text == nullptr;
        return failed ? nullptr : new IncludeResult(std::to_string(file_index), text, strlen(text), nullptr);
    }

    front_end_includer callbacks;
    bool failed = false; // stops glslang from retrying a failed local include as a system include
};

// C++ initializes a local static exactly once, and blocks concurrent callers until it is done. FinalizeProcess is never
// called, because it would free built-in symbol tables that other threads, or the host, may be using.
void initialize_glslang() {
    [[maybe_unused]] static const bool is_initialized = glslang::InitializeProcess();
}

// Allows all loops and indexing, as ES 3 does. The values of the built-in constants that stay 0 are irrelevant here.
const TBuiltInResource *get_resource_limits() {
    static const TBuiltInResource limits = [] {
        TBuiltInResource resources{};
        resources.maxDrawBuffers = 4;
        resources.maxDualSourceDrawBuffersEXT = 1;
        resources.maxTextureImageUnits = resources.maxCombinedTextureImageUnits = 32;
        resources.minProgramTexelOffset = -8;
        resources.maxProgramTexelOffset = 7;
        resources.limits = {true, true, true, true, true, true, true, true, true};
        return resources;
    }();
    return &limits;
}

// Version 100 implies ES, and takes no profile.
EProfile get_profile(int version) {
    return version == 100 ? ENoProfile : EEsProfile;
}

bool preprocess_source(const char *text, int version, front_end_includer includer, char **output) {
    initialize_glslang();
    const char *name = "0";
    glslang::TShader shader(EShLangFragment);
    includer_adapter adapter(includer);
    std::string result;
    shader.setStringsWithLengthsAndNames(&text, nullptr, &name, 1);
    shader.setPreamble("#extension GL_GOOGLE_include_directive : enable\n");
    const bool ok = shader.preprocess(get_resource_limits(), version, get_profile(version), true, false,
                                      EShMsgRelaxedErrors, &result, adapter);
    *output = strdup(ok ? result.c_str() : shader.getInfoLog());
    return ok && *output != nullptr;
}

bool reflect_uniforms(const char *text, int version, front_end_reflector reflector, char **log) {
    initialize_glslang();
    glslang::TShader shader(EShLangFragment);
    glslang::TProgram program;
    shader.setStrings(&text, 1);
    program.addShader(&shader);
    const bool parsed =
        shader.parse(get_resource_limits(), version, get_profile(version), true, false, EShMsgRelaxedErrors);
    if (!parsed || !program.link(EShMsgDefault) || !program.buildReflection()) {
        *log = strdup(parsed ? program.getInfoLog() : shader.getInfoLog());
        return false;
    }
    for (int i = 0; i < program.getNumUniformVariables(); i++) {
        const glslang::TObjectReflection &uniform = program.getUniform(i);
        reflector.add_uniform(reflector.context, uniform.name.c_str(), static_cast<unsigned>(uniform.glDefineType),
                              uniform.size);
    }
    return true;
}

} // namespace

bool rf_front_end_preprocess_source(const char *text, int version, front_end_includer includer, char **output) {
    *output = nullptr;
    try {
        return preprocess_source(text, version, includer, output);
    } catch (const std::bad_alloc &) {
        return false;
    }
}

bool rf_front_end_reflect_uniforms(const char *text, int version, front_end_reflector reflector, char **log) {
    *log = nullptr;
    try {
        return reflect_uniforms(text, version, reflector, log);
    } catch (const std::bad_alloc &) {
        return false;
    }
}
