// Follows a stock fragment shader whose `main` has been renamed, and turns its sRGB output into linear light.
//
// PREMULTIPLIED says that the blend state takes the colour as premultiplied.

#undef main

// What is above 1 is no sRGB value, and stays as it is.
vec3 cna_Decoded(vec3 c) {
    vec3 curve = pow((max(c, 0.0) + 0.055) / 1.055, vec3(2.4));
    return min(c, mix(curve, c / 12.92, lessThanEqual(c, vec3(0.04045))));
}

void main() {
    cna_Shade();
#ifdef PREMULTIPLIED
    // It is more than alpha for a colour that adds light.
    float amount = max(color.a, clamp(max(color.r, max(color.g, color.b)), 1e-6, 1.0));
    color.rgb = cna_Decoded(color.rgb / amount) * amount;
#else
    color.rgb = cna_Decoded(color.rgb);
#endif
}
