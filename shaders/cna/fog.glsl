// Linear fog by view-space depth.
#ifndef CNA_FOG
#define CNA_FOG

// The dot product of this with a world position is its view-space depth.
uniform vec4 cna_ViewDepth;
uniform float cna_FogPerDepth;
uniform float cna_FogAtEye;
uniform vec3 cna_FogColor;

// The fog factor, from 0 for no fog to 1 for full fog.
float cna_FogAmount(vec4 worldPosition) {
    return clamp(dot(cna_ViewDepth, worldPosition) * cna_FogPerDepth + cna_FogAtEye, 0.0, 1.0);
}

// Applies fog to a premultiplied colour.
vec4 cna_ApplyFog(vec4 color, float amount) {
    return vec4(mix(color.rgb, cna_FogColor * color.a, amount), color.a);
}

#endif
