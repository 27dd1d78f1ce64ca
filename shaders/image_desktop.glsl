// Precedes a desktop GLSL shader, which is compiled as GLSL ES 3.10.
#define varying in
#define texture2D texture
#define texture2DLod textureLod
#define texture2DProj textureProj
#define textureCube texture
#define textureCubeLod textureLod
#define gl_FragColor rf_frag_color

// Keywords that earlier versions do not have.
#define buffer rf_own_buffer
#define precise rf_own_precise
#define sample rf_own_sample
#define shared rf_own_shared
