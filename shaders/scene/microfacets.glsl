// The distributions and Fresnel terms of glTF's materials. `alpha` is the square of a roughness.

float cna_Schlick(float cosine) {
    float away = clamp(1.0 - cosine, 0.0, 1.0);
    return (away * away) * (away * away) * away;
}

// The GGX (Trowbridge-Reitz) normal distribution. The sine comes from a cross product, since 1 - cos² loses all
// precision in a sharp highlight.
float cna_Ggx(vec3 normal, vec3 halfway, float alpha) {
    vec3 sine = cross(normal, halfway);
    float scaled = alpha * dot(normal, halfway);
    float ratio = alpha / max(dot(sine, sine) + scaled * scaled, 1e-12);
    return ratio * ratio / cna_Pi;
}

// Smith's height-correlated masking, over 4 cosEye cosLight.
float cna_Smith(float cosEye, float cosLight, float alpha) {
    vec2 cosines = vec2(cosEye, cosLight);
    vec2 roots = sqrt(mix(cosines * cosines, vec2(1.0), alpha * alpha));
    return 0.5 / max(dot(roots, cosines.yx), 1e-6);
}

// Estevez and Kulla's "Charlie" sheen distribution.
float cna_Charlie(float cosHalf, float alpha) {
    return (2.0 + 1.0 / alpha) * pow(max(1.0 - cosHalf * cosHalf, 1e-6), 0.5 / alpha) / (2.0 * cna_Pi);
}

// Their fitted masking term.
float cna_FibreMasking(float cosine, float alpha) {
    float smoothness = (1.0 - alpha) * (1.0 - alpha);
    vec4 fit = mix(vec4(21.5473, 3.82987, 0.19823, -1.97760), vec4(25.3245, 3.32435, 0.16801, -1.27393), smoothness);
    vec2 at = vec2(max(min(cosine, 1.0 - cosine), 1e-6), 0.5);
    vec2 curve = fit.x / (1.0 + fit.y * pow(at, vec2(fit.z))) + fit.w * at + mix(-4.32054, -4.85967, smoothness);
    return exp(cosine < 0.5 ? curve.x : 2.0 * curve.y - curve.x);
}

float cna_SheenLobe(float cosEye, float cosLight, float cosHalf, float alpha) {
    float hidden = 1.0 + cna_FibreMasking(cosEye, alpha) + cna_FibreMasking(cosLight, alpha);
    return cna_Charlie(cosHalf, alpha) * min(1.0, 1.0 / max(hidden * 4.0 * cosEye * cosLight, 1e-6));
}

// The RGB response to interference with an optical path difference of `path` nanometres and a shift of `phase`.
// These are Belcour and Barla's Gaussian fits of the Fourier transforms of the CIE curves.
vec3 cna_Interference(float path, vec3 phase) {
    // X has two lobes, of which the second is in w. Frequencies are in cycles per micrometre.
    const vec4 heights = vec4(5.4856, 4.4201, 5.2481, 0.9747);
    const vec4 centres = vec4(1.6810, 1.7953, 2.2084, 2.2399);
    const vec4 variances = vec4(4.3278, 9.3046, 6.6121, 4.5282) * 1e-3;
    const mat3 toRgb = mat3(3.2404542, -0.9692660, 0.0556434, -1.5371385, 1.8760108, -0.2040259,
                            -0.4985314, 0.0415560, 1.0572252);
    float angle = 2.0 * cna_Pi * path * 1e-3;
    vec4 humps = heights * sqrt(2.0 * cna_Pi * variances) * exp(-angle * angle * variances)
               * cos(centres * angle + phase.xyzx);
    return toRgb * (humps.xyz + vec3(humps.w, 0.0, 0.0)) / 1.0685;
}

// The reflectance of a thin film in air, over a base whose F0 is `base`.
vec3 cna_ThinFilm(float ior, float thickness, float cosEye, vec3 base) {
    // A film that thins out to nothing must leave the base as it was.
    ior = mix(1.0, max(ior, 1.0), smoothstep(0.0, 0.03, thickness));
    float cosInside = sqrt(max(1.0 - (1.0 - cosEye * cosEye) / (ior * ior), 0.0));
    vec3 amplitude = sqrt(clamp(base, 0.0, 0.9999));
    vec3 baseIor = (1.0 + amplitude) / (1.0 - amplitude);
    vec4 contrasts = vec4(baseIor - ior, ior - 1.0) / vec4(baseIor + ior, ior + 1.0);
    float outer = mix(contrasts.w * contrasts.w, 1.0, cna_Schlick(cosEye));
    vec3 inner = mix(contrasts.xyz * contrasts.xyz, vec3(1.0), cna_Schlick(cosInside));

    // Airy's sum: the light that has bounced any number of times, then two orders of fringes.
    float passed = 1.0 - outer;
    vec3 roundTrip = clamp(outer * inner, 1e-5, 0.9999);
    vec3 bounced = passed * passed * inner / (1.0 - roundTrip);
    vec3 phase = cna_Pi * (1.0 + vec3(lessThan(baseIor, vec3(ior))));
    float path = 2.0 * ior * thickness * cosInside;
    vec3 fringes = sqrt(roundTrip) * cna_Interference(path, phase) + roundTrip * cna_Interference(2.0 * path, 2.0 * phase);
    return max(outer + bounced + 2.0 * (bounced - passed) * fringes, 0.0);
}
