// Lights a surface as the glTF specification and its extensions say. Each layer has a define:
// CNA_CLEARCOAT, CNA_SHEEN, CNA_TRANSMISSION, CNA_IRIDESCENCE and CNA_ANISOTROPY.

// `prefilter.glsl` makes it.
uniform sampler2D cna_BrdfLut;
// The backdrop behind glass, from `backdrop.glsl`; the scale and offset from normalised device coordinates to its
// UVs; and the mip level at which one texel is as high as the viewport.
uniform sampler2DArray cna_Behind;
uniform vec4 cna_BehindPlace;
uniform float cna_BehindLevel;
// The volume's absorption coefficient for each channel, per unit of distance.
uniform vec3 cna_Absorption;

// What all lights share at one pixel.
struct cna_Layers {
    float cosEye;
    float alpha;
    // The diffuse and the transmitted parts of the base colour.
    vec3 scattered;
    vec3 passed;
    vec3 metalFilm;
    vec3 dielectricFilm;
    float coat;
    float underSheen;
};

// The split-sum scale and bias that turn F0 into an albedo, and the sheen albedo.
vec3 cna_Integral(float cosine, float roughness) {
    return textureLod(cna_BrdfLut, vec2(cosine, (roughness * 63.0 + 0.5) / 64.0), 0.0).rgb;
}

// Layers a dielectric's reflection over its base. The base is attenuated by the largest Fresnel channel, so that a
// coloured reflection does not give it the complementary tint.
vec3 cna_Over(vec3 below, vec3 mirrored, vec3 fresnel) {
    return below * (1.0 - cna_Largest(fresnel)) + mirrored * fresnel;
}

vec3 cna_Base(cna_Surface s, cna_Layers layers, vec3 below, vec3 mirrored, vec3 dielectric, vec3 metal) {
#ifdef CNA_IRIDESCENCE
    vec3 plain = mix(cna_Over(below, mirrored, dielectric), mirrored * metal, s.metallic);
    vec3 filmed = mix(cna_Over(below, mirrored, layers.dielectricFilm), mirrored * layers.metalFilm, s.metallic);
    return mix(plain, filmed, s.iridescence);
#else
    return mix(cna_Over(below, mirrored, dielectric), mirrored * metal, s.metallic);
#endif
}

// The specular albedo under uniform light, with Fdez-Agüera's multiple-scattering compensation.
vec3 cna_Albedo(vec2 integral, vec3 headOn, float weight, float roughness, float cosEye) {
    vec3 fresnel = mix(headOn, max(headOn, 1.0 - roughness), cna_Schlick(cosEye));
    vec3 once = weight * (fresnel * integral.x + integral.y);
    vec3 again = (1.0 - integral.x - integral.y) * weight * mix(headOn, vec3(1.0), 1.0 / 21.0);
    return once / (1.0 - again);
}

#ifdef CNA_TRANSMISSION
// A higher index of refraction blurs transmitted light more.
float cna_Spread() {
    return clamp(2.0 * cna_Transmission.z - 2.0, 0.0, 1.0);
}

// The refracted view ray, from where it enters the volume to where it leaves.
vec3 cna_Crossing(cna_Surface s) {
    float ratio = cna_Transmission.z < 1.0 ? 0.0 : 1.0 / cna_Transmission.z;
    return cna_Unit(refract(-s.toEye, s.normal, ratio)) * s.thickness * dot(cna_Stretch, vec3(1.0 / 3.0));
}

// The light seen through the glass, from the two layers of `cna_Behind`, and the fraction that is transmitted.
struct cna_Transmitted {
    vec3 light;
    vec4 residual;
    vec3 share;
} cna_Through;

void cna_SeeThrough(cna_Surface s) {
    vec4 clip = cna_ViewProjection * vec4(s.position + cna_Crossing(s), 1.0);
    vec2 at = clamp(clip.xy / max(clip.w, 1e-30), -1.0, 1.0) * cna_BehindPlace.xy + cna_BehindPlace.zw;
    // The blur runs from a thousandth of the viewport to all of it, at any resolution. Zero roughness has no blur.
    float blur = s.roughness * cna_Spread();
    float level = max(cna_BehindLevel - 10.0 * (1.0 - blur), 0.0) * min(20.0 * blur, 1.0);
    // Where a foreground object is masked out, coarser mip levels fill the hole.
    vec4 light = vec4(0.0);
    vec4 residual = vec4(0.0);
    for (int left = textureQueryLevels(cna_Behind); left > 0 && light.a < 0.999; left--, level++) {
        vec4 texel = textureLod(cna_Behind, vec3(at, 0.0), level);
        float weight = min((1.0 - light.a) / max(texel.a, 1e-6), 4.0);
        light += texel * weight;
        if (cna_Tone.y >= 0.0) {
            residual += textureLod(cna_Behind, vec3(at, 1.0), level) * weight;
        }
    }
    cna_Through.light = light.rgb / max(light.a * cna_Tone.x, 1e-20);
    cna_Through.residual = residual / max(light.a, 1e-20);
}
#endif

vec3 cna_FromEnvironment(cna_Surface s, cna_Layers layers) {
    vec3 facing = s.normal;
#ifdef CNA_ANISOTROPY
    // Bend the normal towards the camera, across the direction of anisotropy.
    vec3 groove = cross(s.meshNormal, s.anisotropyDirection);
    float straight = 1.0 - s.anisotropy * (1.0 - s.roughness);
    facing = cna_Unit(mix(s.toEye - groove * dot(groove, s.toEye), s.normal, pow(straight, 4.0)));
#endif
    vec3 mirrored = cna_Around(reflect(-s.toEye, facing), 4.0 * s.roughness);
    // GGX with roughness 1, at normal incidence, is exactly the cosine lobe.
    vec3 below = layers.scattered * cna_Around(s.normal, 4.0);
#ifdef CNA_TRANSMISSION
    cna_SeeThrough(s);
    below += layers.passed * cna_Through.light;
#endif
    vec2 integral = cna_Integral(layers.cosEye, s.roughness).xy;
    vec3 dielectric = cna_Albedo(integral, s.reflectance, s.specular, s.roughness, layers.cosEye);
    vec3 light = cna_Base(s, layers, below, mirrored, dielectric,
                          cna_Albedo(integral, s.baseColor.rgb, 1.0, s.roughness, layers.cosEye));
#ifdef CNA_TRANSMISSION
    cna_Through.share = cna_Base(s, layers, layers.passed, vec3(0.0), dielectric, vec3(0.0))
                      * (layers.underSheen * (1.0 - layers.coat) * s.occlusion);
#endif
#ifdef CNA_SHEEN
    vec3 fibres = cna_Around(reflect(-s.toEye, s.normal), 5.0 + s.sheenRoughness);
    light = light * layers.underSheen + fibres * s.sheenColor * cna_Integral(layers.cosEye, s.sheenRoughness).z;
#endif
#ifdef CNA_CLEARCOAT
    light = mix(light, cna_Around(reflect(-s.toEye, s.clearcoatNormal), 4.0 * s.clearcoatRoughness), layers.coat);
#endif
    return light * s.occlusion;
}

// A punctual light has no area, so a perfect mirror would never show its highlight.
float cna_Alpha(float roughness) {
    return max(roughness * roughness, 1e-3);
}

// The BRDF, times the cosine.
vec3 cna_FromLight(cna_Surface s, cna_Layers layers, vec3 toLight) {
    vec3 halfway = cna_Unit(s.toEye + toLight);
    float facing = dot(s.normal, toLight), cosLight = max(facing, 0.0);
#ifdef CNA_ANISOTROPY
    vec3 along = cna_Unit(s.anisotropyDirection - s.normal * dot(s.normal, s.anisotropyDirection));
    mat3 frame = mat3(along, cross(s.normal, along), s.normal);
    vec3 widths = vec3(mix(layers.alpha, 1.0, s.anisotropy * s.anisotropy), layers.alpha, 1.0);
    vec3 squeezed = halfway * frame / widths;
    float spread = max(dot(squeezed, squeezed), 1e-6);
    float masking = cosLight * length(s.toEye * frame * widths) + layers.cosEye * length(toLight * frame * widths);
    float lobe = 0.5 / (cna_Pi * widths.x * widths.y * spread * spread * max(masking, 1e-6));
#else
    float lobe = cna_Ggx(s.normal, halfway, layers.alpha) * cna_Smith(layers.cosEye, cosLight, layers.alpha);
#endif
    vec3 below = layers.scattered * (cosLight / cna_Pi);
#ifdef CNA_TRANSMISSION
    // A light behind the surface is taken as its mirror image in front.
    if (facing < 0.0) {
        halfway = cna_Unit(s.toEye + reflect(toLight, s.normal));
        float alpha = max(layers.alpha * cna_Spread(), 1e-3);
        below = layers.passed * (cna_Ggx(s.normal, halfway, alpha) * cna_Smith(layers.cosEye, -facing, alpha) * -facing);
    }
#endif
    float grazing = cna_Schlick(abs(dot(s.toEye, halfway)));
    vec3 light = cna_Base(s, layers, below, vec3(lobe * cosLight), s.specular * mix(s.reflectance, vec3(1.0), grazing),
                          mix(s.baseColor.rgb, vec3(1.0), grazing));
#ifdef CNA_SHEEN
    float underSheen = min(layers.underSheen, 1.0 - cna_Largest(s.sheenColor) * cna_Integral(cosLight, s.sheenRoughness).z);
    float alpha = max(s.sheenRoughness * s.sheenRoughness, 0.005);
    light = light * underSheen + s.sheenColor * (cna_SheenLobe(layers.cosEye, cosLight, dot(s.normal, halfway), alpha) * cosLight);
#endif
#ifdef CNA_CLEARCOAT
    float coatAlpha = cna_Alpha(s.clearcoatRoughness);
    vec2 cosines = max(vec2(dot(s.clearcoatNormal, s.toEye), dot(s.clearcoatNormal, toLight)), vec2(1e-4, 0.0));
    float coatLobe = cna_Ggx(s.clearcoatNormal, cna_Unit(s.toEye + toLight), coatAlpha) * cna_Smith(cosines.x, cosines.y, coatAlpha);
    light = mix(light, vec3(coatLobe * cosines.y), layers.coat);
#endif
    return light;
}

vec3 cna_Shade(cna_Surface s, float depth) {
    s.metallic = clamp(s.metallic, 0.0, 1.0);
    s.roughness = clamp(s.roughness, 0.0, 1.0);
    s.clearcoatRoughness = clamp(s.clearcoatRoughness, 0.0, 1.0);
    s.sheenRoughness = clamp(s.sheenRoughness, 0.0, 1.0);
    s.anisotropy = clamp(s.anisotropy, 0.0, 1.0);
    s.reflectance = min(s.reflectance, 1.0);

    cna_Layers layers = cna_Layers(clamp(dot(s.normal, s.toEye), 1e-4, 1.0), cna_Alpha(s.roughness),
                                   s.baseColor.rgb, vec3(0.0), vec3(0.0), vec3(0.0), 0.0, 1.0);
#ifdef CNA_TRANSMISSION
    layers.passed = layers.scattered * s.transmission * exp(-cna_Absorption * length(cna_Crossing(s)));
    layers.scattered *= 1.0 - s.transmission;
#endif
#ifdef CNA_IRIDESCENCE
    s.iridescence *= float(s.iridescenceThickness > 0.0);
    layers.metalFilm = cna_ThinFilm(cna_Iridescence.y, s.iridescenceThickness, layers.cosEye, s.baseColor.rgb);
    layers.dielectricFilm = cna_ThinFilm(cna_Iridescence.y, s.iridescenceThickness, layers.cosEye, s.reflectance);
#endif
#ifdef CNA_SHEEN
    layers.underSheen = 1.0 - cna_Largest(s.sheenColor) * cna_Integral(layers.cosEye, s.sheenRoughness).z;
#endif
#ifdef CNA_CLEARCOAT
    layers.coat = s.clearcoat * mix(0.04, 1.0, cna_Schlick(abs(dot(s.clearcoatNormal, s.toEye))));
#endif

    vec3 light = cna_FromEnvironment(s, layers) + s.emissive * (1.0 - layers.coat);
    ivec3 lights = cna_LightsAt(s.position, depth);
    for (int i = lights.x; i < lights.y; i++) {
        int number = cna_LightNumber(i, lights.z);
        vec3 toLight;
        vec3 arriving = cna_Arriving(number, s.position, depth, s.meshNormal, toLight);
        light += arriving * cna_FromLight(s, layers, toLight);
    }
    return light;
}
