// The camera, the fog and the batch's data table, which both stages of every batch shader can read.

// The world-space origin of all positions in these shaders, except those that a user's code sees.
uniform vec3 cna_Origin;
uniform mat4 cna_ViewProjection;
// The camera's position, or with w = 0 the direction towards an orthographic camera.
uniform vec4 cna_Eye;
// Its dot product with a position is the view depth.
uniform vec4 cna_ViewDepth;
// The linear fog colour; then the fog's increase per unit of depth, and its amount at the camera.
uniform vec3 cna_FogColor;
uniform vec2 cna_FogRamp;

// The data table: poses, lights and the batch's other variable-length lists.
#define CNA_HAS_MODEL_POSE
uniform sampler2D cna_ModelPose;

// The linear view depth of the opaque surfaces; and the scale and offset from normalised device coordinates to its
// texels, which are the viewport's pixels.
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
