layout(location = 0) out vec4 rf_frag_color;

uniform vec4 rf_color;

void main() {
    rf_frag_color = rf_color;
}
