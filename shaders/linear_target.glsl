// Appended to a stock fragment shader whose `main` has been renamed. Converts its sRGB output to linear.
//
// PREMULTIPLIED is defined if the blend state expects premultiplied alpha.

#undef main

// Values above 1 are not sRGB, and are left unchanged.
vec3 cna_Decoded(vec3 c) {
    vec3 curve = pow((max(c, 0.0) + 0.055) / 1.055, vec3(2.4));
    return min(c, mix(curve, c / 12.92, lessThanEqual(c, vec3(0.04045))));
}

void main() {
    cna_Shade();
#ifdef PREMULTIPLIED
    // The divisor exceeds alpha for an additive colour.
    float amount = max(color.a, clamp(max(color.r, max(color.g, color.b)), 1e-6, 1.0));
    color.rgb = cna_Decoded(color.rgb / amount) * amount;
#else
    color.rgb = cna_Decoded(color.rgb);
#endif
}
