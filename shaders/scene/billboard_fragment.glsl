// Shades a billboard, a ribbon or a line, as a premultiplied colour.
// Defines: CNA_LIT, CNA_SHADOWS, and CNA_SLOTS if a draw call has several textures.

uniform sampler2D cna_Map0, cna_Map1, cna_Map2, cna_Map3, cna_Map4, cna_Map5, cna_Map6, cna_Map7;

out vec4 cna_Output;

const int ADDITIVE = 1, LIT = 2, STRAIGHT = 4, SRGB = 8;

vec4 texel() {
    vec2 uv = vec2(cna_Uvw.x, cna_Uvw.y / max(cna_Uvw.z, 1e-20) + 0.5), across = dFdx(uv), down = dFdy(uv);
    uv = clamp(uv, cna_Bounds.xy, cna_Bounds.zw);
#ifdef CNA_SLOTS
    switch (int(cna_Setting.w)) {
        case 1: return textureGrad(cna_Map1, uv, across, down);
        case 2: return textureGrad(cna_Map2, uv, across, down);
        case 3: return textureGrad(cna_Map3, uv, across, down);
        case 4: return textureGrad(cna_Map4, uv, across, down);
        case 5: return textureGrad(cna_Map5, uv, across, down);
        case 6: return textureGrad(cna_Map6, uv, across, down);
        case 7: return textureGrad(cna_Map7, uv, across, down);
    }
#endif
    return textureGrad(cna_Map0, uv, across, down);
}

// A billboard has no normal, so each light is applied as to a Lambertian surface that faces that light.
vec3 arriving(float depth) {
    vec3 toEye = cna_ToEye(cna_WorldPosition), toLight;
    vec3 light = 0.5 * (cna_Around(toEye, 4.0) + cna_Around(-toEye, 4.0));
    ivec3 lights = cna_LightsAt(cna_WorldPosition, depth);
    for (int i = lights.x; i < lights.y; i++) {
        light += cna_Arriving(cna_LightNumber(i, lights.z), cna_WorldPosition, depth, vec3(0.0), toLight) / cna_Pi;
    }
    return light;
}

void main() {
    int flags = int(cna_Setting.z);
    float depth = cna_DepthOf(cna_WorldPosition), opacity = clamp(cna_Opacity, 0.0, 1.0);
    vec4 image = texel(), tint = clamp(cna_Tint, 0.0, 1.0);
    image.rgb *= (flags & STRAIGHT) != 0 ? image.a : 1.0;
    if (cna_Setting.x > 0.0) {
        opacity *= clamp((cna_OpaqueDepthBehind(cna_WorldPosition, vec2(0.0)) - depth) / cna_Setting.x, 0.0, 1.0);
    }
    vec4 color = cna_Unpremultiplied(image, (flags & SRGB) != 0) * cna_Unpremultiplied(tint, true);
    float alpha = (flags & ADDITIVE) != 0 ? 0.0 : image.a * tint.a;
    vec3 light = color.rgb * cna_Setting.y;
#ifdef CNA_LIT
    if ((flags & LIT) != 0) {
        light *= arriving(depth);
    }
#endif
    // The background is already fogged, so only the fraction that covers it gets the fog's colour.
    vec3 shown = mix(cna_ToneMap(light), cna_FogColor * (alpha / max(color.a, 1e-6)), cna_FogAt(depth));
    cna_Output = vec4(cna_Encode(shown) * color.a, alpha) * opacity;
}
