// The bloom and tone mapping passes, from a linear HDR target to the screen.

// A 3x3 tent filter with a radius of one texel of `image`.
vec3 blurred(sampler2D image) {
    vec2 texel = 1.0 / vec2(textureSize(image, 0));
    vec3 sum = vec3(0.0);
    for (int tap = 0; tap < 9; tap++) {
        vec2 offset = vec2(tap % 3 - 1, tap / 3 - 1);
        vec2 weights = 0.5 - 0.25 * abs(offset);
        sum += cna_Bounded(textureLod(image, cna_At + offset * texel, 0.0).rgb) * (weights.x * weights.y);
    }
    return sum;
}

// Downsamples or upsamples by two. Value 0: the blend weight over the target.
#ifdef CNA_BLUR
void main() {
    cna_Output = vec4(blurred(cna_Source), cna_Values[0].x);
}
#endif

// Value 0: the bloom strength.
#if defined(CNA_FINISH) || defined(CNA_FINISH_WITH_BLOOM)
void main() {
    vec4 texel = textureLod(cna_Source, cna_At, 0.0);
    vec3 light = cna_Bounded(texel.rgb);
#ifdef CNA_FINISH_WITH_BLOOM
    light = mix(light, blurred(cna_Second), cna_Values[0].x);
#endif
    cna_Output = vec4(cna_Encode(cna_ToneMap(light)), clamp(texel.a, 0.0, 1.0));
}
#endif
