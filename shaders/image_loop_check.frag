// Used with an occlusion query, so only the depth test matters.
void main() {
}
