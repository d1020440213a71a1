// The passes that prefilter an environment, and the one that draws it as a sky.

// The direction of a point on a cube face, in OpenGL's layout. It is not normalised.
vec3 onFace(int face, vec2 at) {
    vec2 p = 2.0 * at - 1.0;
    float side = (face & 1) == 0 ? 1.0 : -1.0;
    return face < 2 ? vec3(side, -p.y, -side * p.x) : face < 4 ? vec3(p.x, side, side * p.y) : vec3(side * p.x, -p.y, side);
}

// The direction of this pixel, in a target that has the six faces one below another.
vec3 inStack() {
    return normalize(onFace(int(cna_At.y * 6.0), vec2(cna_At.x, fract(cna_At.y * 6.0))));
}

// A GGX importance sample: microfacet normal number `index` of `count`, around +Z.
vec3 facet(int index, int count, float alpha) {
    float share = (float(index) + 0.5) / float(count);
    float turn = 2.0 * cna_Pi * fract(float(index) * 0.61803399);
    float tangent = alpha * sqrt(share / (1.0 - share));
    return normalize(vec3(tangent * cos(turn), tangent * sin(turn), 1.0));
}

// Value 0: the face, its texel size, whether the source is sRGB, and the maximum output.
// Value 1: the taps along each side of a texel, which is higher for a finer source.
#if defined(CNA_FROM_PANORAMA) || defined(CNA_FROM_CUBE)
void main() {
    vec3 sum = vec3(0.0);
    int taps = int(cna_Values[1].x);
    for (int tap = 0; tap < taps * taps; tap++) {
        vec2 offset = ((vec2(tap % taps, tap / taps) + 0.5) / float(taps) - 0.5) * cna_Values[0].y;
        vec3 d = normalize(onFace(int(cna_Values[0].x), cna_At + offset));
#ifdef CNA_FROM_PANORAMA
        vec2 at = vec2(0.5 + atan(d.z, d.x) / (2.0 * cna_Pi), acos(clamp(d.y, -1.0, 1.0)) / cna_Pi);
        vec3 light = textureLod(cna_Source, at, 0.0).rgb;
#else
        vec3 light = textureLod(cna_Cube, d, 0.0).rgb;
#endif
        light = cna_Values[0].z != 0.0 ? cna_FromSrgb(light) : light;
        sum += mix(vec3(0.0), min(light, cna_Values[0].w), greaterThan(light, vec3(0.0)));
    }
    cna_Output = vec4(sum / float(taps * taps), 1.0);
}
#endif

// Importance-samples a narrow GGX lobe at normal incidence. Each sample reads the mip level that matches its solid
// angle. Value 0: alpha, and the sample count.
#ifdef CNA_SAMPLE_LOBE
void main() {
    float alpha = cna_Values[0].x, size = float(textureSize(cna_Cube, 0).x);
    int count = int(cna_Values[0].y);
    vec3 normal = inStack();
    vec3 across = normalize(cross(normal, abs(normal.y) < 0.999 ? vec3(0.0, 1.0, 0.0) : vec3(1.0, 0.0, 0.0)));
    mat3 frame = mat3(across, cross(normal, across), normal);
    const vec3 up = vec3(0.0, 0.0, 1.0);
    vec4 sum = vec4(0.0);
    for (int i = 0; i < count; i++) {
        vec3 halfway = facet(i, count, alpha), toLight = reflect(-up, halfway);
        float solidAngle = 4.0 / (float(count) * max(cna_Ggx(up, halfway, alpha), 1e-9));
        float level = alpha == 0.0 ? 0.0 : 0.5 * log2(solidAngle * size * size * 6.0 / (4.0 * cna_Pi));
        sum += vec4(textureLod(cna_Cube, frame * toLight, level).rgb, 1.0) * max(toLight.z, 0.0);
    }
    cna_Output = sum / sum.a;
}
#endif

// Integrates a wide lobe over every texel of a small mip level, so that a sun leaves no blotches.
// Value 0: alpha, the mip level, and whether it is the sheen lobe.
#ifdef CNA_SUM_LOBE
void main() {
    float alpha = cna_Values[0].x, level = cna_Values[0].y;
    int size = max(textureSize(cna_Cube, 0).x >> int(level), 1);
    vec3 normal = inStack();
    vec4 sum = vec4(0.0);
    for (int i = 0; i < 6 * size * size; i++) {
        vec3 texel = onFace(i % 6, (vec2(i / 6 % size, i / 6 / size) + 0.5) / float(size));
        float nearness = inversesqrt(dot(texel, texel));
        vec3 toLight = texel * nearness, halfway = cna_Unit(normal + toLight);
        float lobe = cna_Values[0].z != 0.0 ? cna_Charlie(dot(normal, halfway), alpha) : cna_Ggx(normal, halfway, alpha);
        float weight = lobe * max(dot(normal, toLight), 0.0) * nearness * nearness * nearness;
        sum += vec4(textureLod(cna_Cube, texel, level).rgb, 1.0) * weight;
    }
    cna_Output = sum / sum.a;
}
#endif

// The 64x64 BRDF lookup table that `cna_Integral` in shade.glsl reads.
#ifdef CNA_BRDF_LUT
void main() {
    const int count = 512;
    float cosEye = cna_At.x, roughness = floor(cna_At.y * 64.0) / 63.0, alpha = roughness * roughness;
    vec3 toEye = vec3(sqrt(1.0 - cosEye * cosEye), 0.0, cosEye);
    vec3 sum = vec3(0.0);
    for (int i = 0; i < count; i++) {
        vec3 halfway = facet(i, count, alpha);
        float cosLight = max(reflect(-toEye, halfway).z, 0.0), cosFacet = max(dot(toEye, halfway), 0.0);
        float grazing = cna_Schlick(cosFacet);
        sum.xy += vec2(1.0 - grazing, grazing) * (4.0 * cna_Smith(cosEye, cosLight, alpha) * cosLight * cosFacet / halfway.z);
        // With an alpha of 1, these directions are cosine-distributed.
        vec3 toLight = facet(i, count, 1.0);
        sum.z += cna_Pi * cna_SheenLobe(cosEye, toLight.z, normalize(toEye + toLight).z, max(alpha, 0.005));
    }
    cna_Output = vec4(min(sum / float(count), 1.0), 1.0);
}
#endif

// Values 0 to 3: the columns of a matrix from clip space to the cube map direction. Value 4: the intensity.
#ifdef CNA_SKY
void main() {
    mat4 toCube = mat4(cna_Values[0], cna_Values[1], cna_Values[2], cna_Values[3]);
    vec3 direction = (toCube * vec4(cna_At * vec2(2.0, -2.0) + vec2(-1.0, 1.0), 0.0, 1.0)).xyz;
    cna_Output = vec4(cna_Encode(cna_ToneMap(textureLod(cna_Cube, direction, 0.0).rgb * cna_Values[4].x)), 1.0);
}
#endif
