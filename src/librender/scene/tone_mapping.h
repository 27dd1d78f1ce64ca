// The tone mapping operators and their constants, which visibility/tonemap.h and shaders/tonemap.glsl implement.
// Matrices are listed by rows, and multiply a column of linear RGB.
#pragma once

#define TONE_MAPPINGS(X)                                                                                               \
    X(TONE_MAPPING_NEUTRAL)                                                                                            \
    X(TONE_MAPPING_AGX)                                                                                                \
    X(TONE_MAPPING_ACES)                                                                                               \
    X(TONE_MAPPING_NONE)
#define TONE_MAPPING_ENUMERATOR(name) name,
enum tone_mapping : int { TONE_MAPPINGS(TONE_MAPPING_ENUMERATOR) };

// Indexed by enum tone_mapping, and terminated by nullptr.
#define TONE_MAPPING_NAMES ((const char *const[]){"neutral", "agx", "aces", "none", nullptr})

// Khronos PBR Neutral is quadratic in the minimum channel below the toe, and compresses the maximum channel above the
// shoulder.
constexpr float TONEMAP_TOE = 0.08F;
constexpr float TONEMAP_SHOULDER = 0.76F;
// The rate at which compressed highlights desaturate.
constexpr float TONEMAP_DESATURATION = 0.15F;

// AgX, with the constants that three.js uses: Rec. 2020 primaries, an inset, a sigmoid of the exposure in stops, an
// outset and a gamma.
#define REC2020_FROM_SRGB 0.6274F, 0.3293F, 0.0433F, 0.0691F, 0.9195F, 0.0114F, 0.0164F, 0.0880F, 0.8956F
#define AGX_INSET                                                                                                      \
    0.85662715F, 0.09512124F, 0.04825161F, 0.13731897F, 0.76124199F, 0.10143904F, 0.11189821F, 0.07679942F, 0.81130237F
#define AGX_OUTSET                                                                                                     \
    1.12710058F, -0.11060664F, -0.01649394F, -0.14132976F, 1.15782370F, -0.01649394F, -0.14132976F, -0.11060664F,      \
        1.25193641F
// The coefficients of the sigmoid's polynomial, from the constant term.
#define AGX_SIGMOID -0.00232F, 0.1191F, 0.4298F, -6.868F, 31.96F, -40.14F, 15.5F
constexpr float AGX_MIN_STOPS = -12.47393F;
constexpr float AGX_RANGE_STOPS = 16.5F;
constexpr float AGX_GAMMA = 2.2F;
// Newton's method converges monotonically from the sigmoid's inflection point.
constexpr float AGX_INFLECTION = 0.6F;
constexpr int AGX_NEWTON_STEP_COUNT = 8;

// Stephen Hill's fit of the ACES RRT and ODT, with the exposure that three.js adds. Between the two matrices, a channel
// x becomes a ratio of quadratics, whose coefficients are listed from the constant term.
constexpr float ACES_EXPOSURE = 1 / 0.6F;
#define ACES_INPUT 0.59719F, 0.35458F, 0.04823F, 0.07600F, 0.90834F, 0.01566F, 0.02840F, 0.13383F, 0.83777F
#define ACES_OUTPUT 1.60475F, -0.53108F, -0.07367F, -0.10208F, 1.10813F, -0.00605F, -0.00327F, -0.07276F, 1.07602F
#define ACES_NUMERATOR -0.000090537F, 0.0245786F, 1.0F
#define ACES_DENOMINATOR 0.238081F, 0.4329510F, 0.983729F
