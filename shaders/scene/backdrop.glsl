// Copies the target behind a layer of glass. `src/scene/backdrop.rs` draws it, and `depth.glsl` documents its first
// values.

// Layer 0 receives linear light, with alpha 1 for pixels behind the glass and 0 for the rest. For a tone-mapped
// target, layer 1 receives the residual: the pixel's colour minus the tone-mapped light. Where the batch has not
// drawn, its alpha is the offset that the neutral curve subtracts for a reflection.
//
// The textures are the target's colour, its depth after the opaque pass, its depth before the batch, and the
// glass's depth.
// - Value 1: y is whether the target is multisampled, z the nearest glass's depth, and w the sky's depth.
// - Value 2: the position and size of the viewport, which the two depth copies cover.
// - Value 3: the sign that makes nearer depths less, which all these depths have; the far plane's depth; and the
//   absolute and relative rounding tolerance of a depth.
#ifdef CNA_BACKDROP
uniform sampler2D cna_Fourth;
layout(location = 1) out vec4 cna_Residual;

// The approximate inverse of the tone mapping curve.
vec3 unmapped(vec3 shown) {
    if (cna_Tone.y == 1.0) {
        const float knee = 0.76, room = 1.0 - knee;
        float squeezed = max(cna_Largest(shown), knee), peak = knee - room + room * room / (1.0 - squeezed);
        vec3 shifted = max(squeezed + (shown - squeezed) * (1.0 + 0.15 * (peak - squeezed)), 0.0) * (peak / squeezed);
        float weakest = min(-cna_Largest(-shifted), 0.04);
        return shifted + sqrt(weakest / 6.25) - weakest;
    }
    if (cna_Tone.y == 2.0) {
        vec3 a = 2.51 - 2.43 * shown, b = 0.03 - 0.59 * shown;
        return (sqrt(b * b + 0.56 * a * shown) - b) / (1.2 * a);
    }
    return cna_Tone.y == 3.0 ? shown / (1.0 - shown) : shown;
}

void main() {
    ivec2 pixel = targetPixel(), inView = pixel - ivec2(cna_Values[2].xy), last = ivec2(cna_Values[2].zw) - 1;
    cna_Output = cna_Residual = vec4(0.0);
    if (inView != clamp(inView, ivec2(0), last)) {
        return;
    }
    // A multisampled pixel at the edge of a foreground object has some of its colour, whichever sample gave the depth.
    float depth = texelFetch(cna_Second, inView, 0).r, nearest = depth;
    for (int tap = cna_Values[1].y != 0.0 ? 0 : 9; tap < 9; tap++) {
        nearest = min(nearest, texelFetch(cna_Second, clamp(inView + ivec2(tap % 3, tap / 3) - 1, ivec2(0), last), 0).r);
    }
    float glass = texelFetch(cna_Fourth, pixel - ivec2(cna_Values[0].xy), 0).r * cna_Values[3].x;
    glass = glass < cna_Values[3].y ? glass : cna_Values[1].z;
    if (nearest < glass - cna_Values[3].z - cna_Values[3].w * abs(glass)) {
        return;
    }
    vec3 color = texelFetch(cna_Source, stored(pixel, textureSize(cna_Source, 0)), 0).rgb;
    if (cna_Tone.y < 0.0) {
        cna_Output = vec4(cna_Bounded(color), 1.0);
        return;
    }
    // A white pixel that the batch drew means very bright light. A sprite's white is just white.
    bool isOwn = depth != texelFetch(cna_Third, inView, 0).r || depth >= cna_Values[1].w;
    float most = isOwn ? 0.996 : min(cna_ToneMap(vec3(1.0)).x, 0.996);
    vec3 shown = cna_FromSrgb(color), light = unmapped(shown * min(most / max(cna_Largest(shown), 1e-6), 1.0));
    cna_Output = vec4(light, 1.0);
    vec3 mapped = cna_ToneMap(light);
    cna_Residual = vec4(shown - mapped, isOwn || cna_Tone.y != 1.0 ? 0.0 : clamp(cna_Largest(-mapped) - cna_Largest(-light), 0.0, 0.04));
}
#endif
