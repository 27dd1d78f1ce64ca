uniform int kind;
uniform float zero;

// Returns a finite value for kind 0. The other kinds return NaN or infinity, at least where x is negative.
float compute_undefined(float x) {
    return kind == 1 ? sqrt(x) : kind == 2 ? log(x) : kind == 3 ? pow(x, 2.5) : kind == 4 ? acos(3.0 * x)
         : kind == 5 ? normalize(vec3(zero)).x : kind == 6 ? zero / zero : kind == 7 ? 1.0 / zero : sqrt(abs(x));
}
