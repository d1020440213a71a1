// The fragment stage of a model. CNA_DEPTH_ONLY is for a depth-only pass, and CNA_OWN_SURFACE is set where a user's
// code follows. Other defines: CNA_MASK, CNA_BLEND, CNA_ADDITIVE, CNA_FADING, CNA_HALVES, CNA_UNLIT, CNA_DECALS,
// CNA_OCCLUDED.

out vec4 cna_Output;

#ifdef CNA_OWN_SURFACE
void cna_ChangeSurface(inout cna_Surface surface);
#endif

// docs/scenes.md describes these two. `src/scene/surface.rs` counts on there being two.
float cna_SceneDepth(vec2 offset) {
    return cna_OpaqueDepthBehind(cna_WorldPosition, offset);
}

float cna_SceneDepth() {
    return cna_OpaqueDepthBehind(cna_WorldPosition, vec2(0.0));
}

#ifdef CNA_OCCLUDED
// The unoccluded fraction of the environment, and the view depth of that sample.
uniform sampler2D cna_Occlusion;
// The pixels per occlusion texel, and the minimum depth tolerance.
uniform vec2 cna_OcclusionSetting;

// Depth-aware upsampling: of the four nearest texels, only those on the same surface contribute.
float cna_Unoccluded(vec3 position, float depth, float slope) {
    ivec2 size = textureSize(cna_Occlusion, 0);
    vec2 at = (cna_OnScreen(position) * vec2(0.5, -0.5) + 0.5) * vec2(size) - 0.5, share = fract(at);
    float tolerance = 2.0 * slope * cna_OcclusionSetting.x + cna_OcclusionSetting.y + 1e-4 * abs(depth);
    vec2 sum = vec2(1e-6);
    for (int tap = 0; tap < 4; tap++) {
        ivec2 corner = ivec2(tap & 1, tap >> 1);
        vec2 texel = texelFetch(cna_Occlusion, clamp(ivec2(floor(at)) + corner, ivec2(0), size - 1), 0).rg;
        vec2 weights = mix(1.0 - share, share, vec2(corner)) + 0.01;
        sum += vec2(texel.r, 1.0) * (weights.x * weights.y * max(1.0 - abs(texel.g - depth) / tolerance, 0.0));
    }
    return sum.x / sum.y;
}
#endif

void main() {
    // Derivatives are undefined once a neighbour has been discarded.
    vec3 across = dFdx(cna_WorldPosition), down = dFdy(cna_WorldPosition);
#ifdef CNA_HALVES
    if (cna_Side() != cna_Half) {
        discard;
    }
#endif
    cna_Surface surface = cna_ReadSurface();
#ifdef CNA_OWN_SURFACE
    surface.position += cna_Origin;
    cna_ChangeSurface(surface);
    surface.position = cna_WorldPosition;
    surface.normal = cna_Unit(surface.normal);
#endif
#ifdef CNA_BLEND
    surface.baseColor.a = clamp(surface.baseColor.a, 0.0, 1.0) * cna_Header.x;
#endif
#ifdef CNA_MASK
    if (surface.baseColor.a < cna_EmissiveAndCutoff.a) {
        discard;
    }
#endif

#ifdef CNA_DEPTH_ONLY
#ifdef CNA_FADING
    // A 3x3 ordered dither, whose thresholds the shadow filter's nine taps each sample once.
    ivec2 cell = ivec2(gl_FragCoord.xy) % 3;
    if (9.0 * cna_Header.x < float((cell.x + 2 * cell.y) % 3 * 3 + cell.y) + 0.5) {
        discard;
    }
#endif
    cna_Output = vec4(0.0);
#else
#ifdef CNA_FADING
    if (cna_Half < 0.0) {
        cna_Output = vec4(0.0);
        return;
    }
#endif
    float depth = cna_DepthOf(surface.position);
#ifdef CNA_DECALS
    cna_ApplyDecals(surface, depth, across, down);
#endif
#ifdef CNA_OCCLUDED
    float slope = abs(dot(cna_ViewDepth.xyz, across)) + abs(dot(cna_ViewDepth.xyz, down));
    surface.occlusion = min(surface.occlusion, cna_Unoccluded(surface.position, depth, slope));
#endif
#ifdef CNA_UNLIT
    vec3 light = surface.baseColor.rgb + surface.emissive;
#else
    vec3 light = cna_Shade(surface, depth);
#endif
    // Fog is applied after tone mapping, so that full fog is exactly the requested colour.
    float fog = cna_FogAt(depth);
#ifdef CNA_TRANSMISSION
    // The neutral curve subtracts a non-metal's usual reflection. The backdrop added that back for a sprite behind
    // the glass, which is unnecessary where the glass does reflect.
    float reflected = cna_Largest(light - cna_Through.share * cna_Through.light) * cna_Tone.x;
    light -= cna_Through.share * (cna_Through.residual.a * clamp(200.0 * reflected, 0.0, 1.0) / max(cna_Tone.x, 1e-20));
    // Add the residual, so that clear glass keeps the target's colour even if no light maps to it. That is already
    // fogged.
    vec3 mapped = max(cna_ToneMap(light) + cna_Through.share * cna_Through.residual.rgb, 0.0);
    vec3 fogColor = mix(cna_FogColor, cna_ToneMap(cna_Through.light) + cna_Through.residual.rgb, cna_Through.share);
#else
    vec3 mapped = cna_ToneMap(light), fogColor = cna_FogColor;
#endif
#ifdef CNA_ADDITIVE
    // The background is already fogged.
    fogColor = vec3(0.0);
#endif
    cna_Output = vec4(cna_Encode(mix(mapped, fogColor, fog)), 1.0);
#if defined(CNA_BLEND)
    cna_Output.a = surface.baseColor.a;
#elif defined(CNA_FADING)
    cna_Output.a = cna_Header.x;
#endif
#endif
}
