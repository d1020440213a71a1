// The camera, the fog and the batch's table, which both stages of all that a batch draws can read.

// The point of the world that every position in these shaders is measured from, but those that a user sees.
uniform vec3 cna_Origin;
uniform mat4 cna_ViewProjection;
// A point of the world, or with w = 0 the direction of an eye that is infinitely far away.
uniform vec4 cna_Eye;
// Its dot product with a point of the world is the depth in front of the eye.
uniform vec4 cna_ViewDepth;
// The linear colour; then how it grows with depth, and how thick it is at the eye.
uniform vec3 cna_FogColor;
uniform vec2 cna_FogRamp;

// The poses, the lights and all else of which a batch has any number.
#define CNA_HAS_MODEL_POSE
uniform sampler2D cna_ModelPose;

// The depth in front of the eye of the opaque surfaces; and the scale and the offset from normalised device
// coordinates to its texels, which are the viewport's pixels.
uniform sampler2D cna_OpaqueDepth;
uniform vec4 cna_ViewportGrid;

vec4 cna_Listed(int index) {
    return texelFetch(cna_ModelPose, ivec2(index & 4095, index >> 12), 0);
}

float cna_DepthOf(vec3 position) {
    return dot(cna_ViewDepth, vec4(position, 1.0));
}

vec3 cna_ToEye(vec3 position) {
    return cna_Unit(cna_Eye.xyz - position * cna_Eye.w);
}

// In normalised device coordinates.
vec2 cna_OnScreen(vec3 position) {
    vec4 clip = cna_ViewProjection * vec4(position, 1.0);
    return clip.xy / clip.w;
}

float cna_FogAt(float depth) {
    return clamp(depth * cna_FogRamp.x + cna_FogRamp.y, 0.0, 1.0);
}

float cna_OpaqueDepthBehind(vec3 position, vec2 offset) {
#ifdef CNA_DEPTH_ONLY
    return cna_Furthest;
#else
    vec2 pixel = cna_OnScreen(position) * cna_ViewportGrid.xy + cna_ViewportGrid.zw + offset;
    return texelFetch(cna_OpaqueDepth, ivec2(clamp(pixel, vec2(0.0), vec2(textureSize(cna_OpaqueDepth, 0) - 1))), 0).r;
#endif
}
