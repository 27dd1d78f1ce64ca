// Yields white in a material, vertex shader or sky, unless the driver truncates its loops. Uses names that ES 3.10 reserves.
struct Counts { int imageSize; };
uniform Counts buffer;

float ldexp(float shared) {
  float sum = 0.0;
  for (int i = 0; i < buffer.imageSize; i++) for (int j = 0; j < buffer.imageSize; j++) sum += shared;
  return 99.0 * step(float(max(buffer.imageSize * buffer.imageSize, 1)), sum);
}
