// The epilogue of an image shader's pass.
void main() {
    rf_start();
#if RF_HAS_MAIN
#if !RF_HAS_OUTPUT
    rf_frag_color = vec4(0.0);
#endif
    rf_main();
#else
    vec4 rf_color = vec4(0.0);
    mainImage(rf_color, rf_frag_coord.xy);
#if RF_CALLS_ASSERT
    rf_color = rf_mark_failed_assertion(rf_color);
#endif
    rf_frag_color = rf_color;
#endif
#if RF_DETECTS_NAN && !RF_HAS_OUTPUT
    rf_frag_color = rf_mark_nan(rf_check_finite(vec4(rf_frag_color.rgb, 1.0)));
#endif
#if RF_CHECKS_LOOP_LIMIT
    rf_frag_depth = rf_exceeded_loop_limit() ? 0.0 : 1.0;
#endif
}
