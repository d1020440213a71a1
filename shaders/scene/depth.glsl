// The passes that copy a target's depth. `src/scene/depth.rs` draws them.
// Value 0: the copy's position and size, in the target's pixels. Value 1, x: whether the rows are stored bottom up.

#if defined(CNA_DEPTH) || defined(CNA_SAMPLED_DEPTH) || defined(CNA_BACKDROP)
ivec2 targetPixel() {
    return ivec2(floor(cna_Values[0].xy + cna_At * cna_Values[0].zw));
}

ivec2 stored(ivec2 pixel, ivec2 size) {
    return ivec2(pixel.x, cna_Values[1].x != 0.0 ? size.y - 1 - pixel.y : pixel.y);
}
#endif

// The result is a quotient. Values 2 and 3, dotted with (`cna_At`, depth, 1), are its numerator and denominator.
#if defined(CNA_DEPTH) || defined(CNA_SAMPLED_DEPTH)
uniform sampler2DMS cna_Samples;

void main() {
#ifdef CNA_DEPTH
    float depth = texelFetch(cna_Source, stored(targetPixel(), textureSize(cna_Source, 0)), 0).r;
#else
    float depth = texelFetch(cna_Samples, stored(targetPixel(), textureSize(cna_Samples)), 0).r;
#endif
    vec4 point = vec4(cna_At, depth, 1.0);
    float divisor = dot(cna_Values[3], point);
    cna_Output = vec4(divisor > 0.0 ? min(dot(cna_Values[2], point) / divisor, cna_Furthest) : cna_Furthest);
}
#endif
