// Each variable must be zero in every iteration, although the previous iteration assigned it.
struct Pair { vec2 a[2]; int b; };
Pair shared_pair;
float doubled = 2.0 * iTime;

float texture3D(vec3 coord) { return coord.x; } // Mesa reserves this name, and WebGL does not

void assign_if(out float value, bool condition) {
    if (condition)
        value = 9.0;
}

void mainImage(out vec4 color, in vec2 coord) {
    float sum = texture3D(shared_pair.a[1].yyy);
    for (int i = 0; i < 3 + iFrame / 1000; i++) {
        Pair pair;
        float scalar, list[2];
        float argument = 5.0;
        assign_if(argument, iTime < 0.0);
        sum += pair.a[1].x + float(pair.b) + scalar + list[1] + argument;
        pair.a[1].x = scalar = list[1] = 1.0;
        pair.b = 1;
    }
    color.rg += vec2(sum, doubled / 4.0);
}
