// The fragment stage of a model. CNA_DEPTH_ONLY is for depth alone, and CNA_OWN_SURFACE is set where a
// user's code follows. Other defines: CNA_MASK, CNA_BLEND, CNA_HALVES, CNA_UNLIT.

// The linear colour; then how it grows with depth, and how thick it is at the eye.
uniform vec3 cna_FogColor;
uniform vec2 cna_FogRamp;

out vec4 cna_Output;

#ifdef CNA_OWN_SURFACE
void cna_ChangeSurface(inout cna_Surface surface);
#endif

void main() {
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
#ifdef CNA_MASK
    if (surface.baseColor.a < cna_EmissiveAndCutoff.a) {
        discard;
    }
#endif

#ifdef CNA_DEPTH_ONLY
    cna_Output = vec4(0.0);
#else
    float depth = dot(cna_ViewDepth, vec4(surface.position, 1.0));
#ifdef CNA_UNLIT
    vec3 light = surface.baseColor.rgb + surface.emissive;
#else
    vec3 light = cna_Shade(surface, depth);
#endif
    // Fog comes after the curve, so that in the distance it is the very colour that was asked for.
    float fog = clamp(depth * cna_FogRamp.x + cna_FogRamp.y, 0.0, 1.0);
#ifdef CNA_TRANSMISSION
    // The neutral curve takes the usual reflection off every non-metal. A sprite behind the glass has had
    // that put back, which glass that does reflect makes needless.
    float reflected = cna_Largest(light - cna_Through.share * cna_Through.light) * cna_Tone.x;
    light -= cna_Through.share * (cna_Through.residual.a * clamp(200.0 * reflected, 0.0, 1.0) / max(cna_Tone.x, 1e-20));
    // Through clear glass the target keeps its colour, which no light may give, and has its fog already.
    vec3 mapped = max(cna_ToneMap(light) + cna_Through.share * cna_Through.residual.rgb, 0.0);
    vec3 fogColor = mix(cna_FogColor, cna_ToneMap(cna_Through.light) + cna_Through.residual.rgb, cna_Through.share);
#else
    vec3 mapped = cna_ToneMap(light), fogColor = cna_FogColor;
#endif
    cna_Output = vec4(cna_Encode(mix(mapped, fogColor, fog)), 1.0);
#ifdef CNA_BLEND
    cna_Output.a = clamp(surface.baseColor.a, 0.0, 1.0);
#endif
#endif
}
