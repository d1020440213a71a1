// The fragment stage of a model. CNA_DEPTH_ONLY is for shadow maps, and CNA_OWN_SURFACE is set where a
// user's code follows. Other defines: CNA_MASK, CNA_BLEND, CNA_UNLIT.

// The linear colour; then how it grows with depth, and how thick it is at the eye.
uniform vec3 cna_FogColor;
uniform vec2 cna_FogRamp;

out vec4 cna_Output;

#ifdef CNA_OWN_SURFACE
void cna_ChangeSurface(inout cna_Surface surface);
#endif

void main() {
    cna_Surface surface = cna_ReadSurface();
#ifdef CNA_OWN_SURFACE
    cna_ChangeSurface(surface);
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
    cna_Output = vec4(cna_Encode(mix(cna_ToneMap(light), cna_FogColor, fog)), 1.0);
#ifdef CNA_BLEND
    cna_Output.a = clamp(surface.baseColor.a, 0.0, 1.0);
#endif
#endif
}
