// BasicEffect, and with SKINNED, SkinnedEffect.
// Other defines: TEXTURE, VERTEX_COLOR, FOG, and VERTEX_LIGHT or PIXEL_LIGHT.

#include "cna/lighting.glsl"
#include "cna/fog.glsl"

uniform vec3 cna_EmissiveColor;
uniform vec3 cna_SpecularColor;
uniform float cna_SpecularPower;

// The diffuse colour and alpha.
flat VARYING vec4 paint;

// The material's premultiplied colour under the given diffuse light.
vec4 material(vec3 light) {
    return vec4(paint.rgb * light + cna_EmissiveColor, 1.0) * paint.a;
}

vec3 highlight(vec3 normal, vec3 position) {
    vec3 toEye = normalize(cna_EyePosition - position);
    return cna_SpecularColor * cna_SpecularLight(normal, toEye, cna_SpecularPower);
}

// The linker removes the varyings that a variant does not read.
VARYING vec2 uv;
VARYING vec4 tint;
VARYING vec3 specular;
VARYING vec3 worldPosition;
VARYING vec3 worldNormal;
VARYING float fog;

#ifdef VERTEX
#include "cna/skinning.glsl"

in vec3 cna_Position;
in vec3 cna_Normal;
in vec2 cna_TexCoord0;
in vec4 cna_Color0;
in vec4 cna_BlendWeight;
in uvec4 cna_BlendIndices;

void main() {
#ifdef SKINNED
    mat4 skin = cna_Skin(cna_BlendIndices, cna_BlendWeight);
#else
    const mat4 skin = mat4(1.0);
#endif
    mat4 toWorld = placedWorld();
    paint = placedPaint();
    vec3 position = cna_Position, ownNormal = vec3(0.0);
#if defined(VERTEX_LIGHT) || defined(PIXEL_LIGHT)
    ownNormal = cna_Normal;
#endif
    POSE(position, ownNormal)
    vec4 world = toWorld * (skin * vec4(position, 1.0));
    gl_Position = cna_ViewProjection * world;

#ifdef VERTEX_COLOR
    tint = POSED_COLOR(cna_Color0);
#else
    tint = vec4(1.0);
#endif

#if defined(VERTEX_LIGHT) || defined(PIXEL_LIGHT)
    vec3 normal = normalize(cna_TransformNormal(mat3(toWorld), mat3(skin) * ownNormal));
#endif
#if defined(PIXEL_LIGHT)
    worldPosition = world.xyz;
    worldNormal = normal;
#elif defined(VERTEX_LIGHT)
    tint *= material(cna_DiffuseLight(normal));
    specular = clamp(highlight(normal, world.xyz), 0.0, 1.0);
#else
    tint *= material(vec3(1.0));
#endif
    // Direct3D 9 clamps a vertex shader's colour outputs to between 0 and 1.
    tint = clamp(tint, 0.0, 1.0);

#ifdef TEXTURE
    uv = POSED_UV(cna_TexCoord0, 0);
#endif
#ifdef FOG
    fog = cna_FogAmount(world);
#endif
}

#else
uniform sampler2D cna_Texture;
out vec4 color;

void main() {
#if defined(VERTEX_COLOR) || !defined(PIXEL_LIGHT)
    color = tint;
#else
    color = vec4(1.0);
#endif
#ifdef TEXTURE
    color *= texture(cna_Texture, uv);
#endif

#if defined(PIXEL_LIGHT)
    vec3 normal = normalize(worldNormal);
    color *= material(cna_DiffuseLight(normal));
    color.rgb += highlight(normal, worldPosition) * color.a;
#elif defined(VERTEX_LIGHT)
    color.rgb += specular * color.a;
#endif

#ifdef FOG
    color = cna_ApplyFog(color, fog);
#endif
}
#endif
