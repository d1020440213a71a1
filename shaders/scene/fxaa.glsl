// FXAA, after Timothy Lottes's description, on a tone-mapped sRGB image.

#ifdef CNA_FXAA
// The minimum contrast of an edge: absolute, and as a fraction of its brighter side.
const float LEAST_CONTRAST = 0.04, LEAST_SHARE = 0.125;
// The step sizes of the search for an edge's ends, in texels.
const float STRIDES[13] = float[](1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 2.0, 2.0, 4.0, 4.0, 8.0);

vec4 colorAt(vec2 offset) {
    return textureLod(cna_Source, cna_At + offset / vec2(textureSize(cna_Source, 0)), 0.0);
}

float lumaAt(vec2 offset) {
    return dot(colorAt(offset).rgb, vec3(0.299, 0.587, 0.114));
}

void main() {
    float middle = lumaAt(vec2(0.0));
    // Left, right, above and below.
    vec4 sides = vec4(lumaAt(vec2(-1.0, 0.0)), lumaAt(vec2(1.0, 0.0)), lumaAt(vec2(0.0, -1.0)), lumaAt(vec2(0.0, 1.0)));
    float brightest = max(cna_Largest(sides.xyz), max(sides.w, middle));
    float contrast = brightest + max(cna_Largest(-sides.xyz), -min(sides.w, middle));
    if (contrast < max(LEAST_CONTRAST, LEAST_SHARE * brightest)) {
        cna_Output = texelFetch(cna_Source, ivec2(cna_At * vec2(textureSize(cna_Source, 0))), 0);
        return;
    }
    vec2 above = vec2(lumaAt(vec2(-1.0, -1.0)), lumaAt(vec2(1.0, -1.0)));
    vec2 below = vec2(lumaAt(vec2(-1.0, 1.0)), lumaAt(vec2(1.0, 1.0)));
    float level = dot(abs(above + below - 2.0 * sides.xy), vec2(1.0)) + 2.0 * abs(sides.z + sides.w - 2.0 * middle);
    float upright = abs(above.x + above.y - 2.0 * sides.z) + abs(below.x + below.y - 2.0 * sides.w)
                  + 2.0 * abs(sides.x + sides.y - 2.0 * middle);
    vec2 along = level >= upright ? vec2(1.0, 0.0) : vec2(0.0, 1.0), pair = level >= upright ? sides.zw : sides.xy;
    bool isBefore = abs(pair.x - middle) > abs(pair.y - middle);
    vec2 across = along.yx * (isBefore ? -1.0 : 1.0);
    float beyond = isBefore ? pair.x : pair.y, onEdge = 0.5 * (middle + beyond);

    // How far the edge runs each way before it steps into the next row, and how its brightness changes there.
    vec2 lengths = vec2(0.0), changes = vec2(0.0);
    for (int end = 0; end < 2; end++) {
        for (int i = 0; i < STRIDES.length() && abs(changes[end]) < 0.25 * abs(beyond - middle); i++) {
            lengths[end] += STRIDES[i];
            changes[end] = lumaAt(0.5 * across + along * lengths[end] * float(2 * end - 1)) - onEdge;
        }
    }
    // The true edge crosses the pixel where the nearer end steps towards the other side's colour.
    int nearer = int(lengths.y < lengths.x);
    bool isCut = changes[nearer] * (beyond - middle) > 0.0;
    float share = isCut ? 0.5 - (lengths[nearer] - 0.5) / (lengths.x + lengths.y - 1.0) : 0.0;

    // Subpixel aliasing: an isolated pixel has no edge to follow, and is blended by its local contrast.
    float mean = (2.0 * dot(sides, vec4(1.0)) + dot(above + below, vec2(1.0))) / 12.0;
    float speck = smoothstep(0.0, 1.0, abs(mean - middle) / contrast);
    cna_Output = colorAt(across * max(share, 0.5 * speck * speck));
}
#endif
