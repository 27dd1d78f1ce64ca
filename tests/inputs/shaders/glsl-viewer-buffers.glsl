// Red counts steps of 3, through a double buffer that reads a buffer. Green and blue are the buffers' widths.
uniform vec2 u_resolution;
uniform sampler2D u_buffer0; // 0.5
uniform sampler2D u_doubleBuffer0; // 100x50

void main() {
    vec2 uv = gl_FragCoord.xy / u_resolution;
#if defined(BUFFER_0)
    gl_FragColor = vec4(3.0, u_resolution.x, 0.0, 1.0);
#elif defined( DOUBLE_BUFFER_0 )
    vec4 increment = texture2D(u_buffer0, uv);
    gl_FragColor = vec4(texture2D(u_doubleBuffer0, uv).r + increment.r, increment.g, u_resolution.x, 1.0);
#else
    for (int i = 0; i < 1; i++)
        gl_FragColor = texture2D(u_doubleBuffer0, vec2(0.9)) / 255.0;
#endif
}
