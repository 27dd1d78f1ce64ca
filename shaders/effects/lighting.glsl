// Functions for shaders that do their own lighting. lit(Surface) needs no include.

// Schlick's Fresnel reflectance: `head_on` at normal incidence, rising to 1 at grazing angles.
float fresnel(Surface s, float head_on) {
    float grazing = 1.0 - clamp(dot(s.normal, s.view), 0.0, 1.0);
    return head_on + (1.0 - head_on) * pow(grazing, 5.0);
}

// Returns only the specular reflection of the world's lights.
vec3 highlights(Surface s) {
    s.color.rgb = s.emissive = vec3(0.0);
    return lit(s);
}
