// PbrEffect, and with SKINNED, SkinnedPbrEffect: glTF's metallic-roughness material.
//
// TEXTURE is the base colour map. SURFACE_MAPS are the metallic-roughness, occlusion and emissive
// maps, and SPECULAR_MAPS the two of KHR_materials_specular; in a group, a missing one is white.
// Other defines: NORMAL_MAP, UV0, UV1, VERTEX_COLOR, MASK, FLAT, UNLIT, GLOSSY.

#include "cna/lighting.glsl"
#include "cna/fog.glsl"

// UV set 0 in xy, and set 1 in zw.
VARYING vec4 uvs;
VARYING vec4 tint;
flat VARYING vec4 paint;
VARYING vec3 worldPosition;
VARYING vec3 worldNormal;
// The tangent, which points along increasing U, and then the bitangent's sign.
VARYING vec4 worldTangent;
VARYING float fog;
// 1 where the bones reverse the winding, else 0.
flat VARYING float mirroredByBones;

// `normalize` would return NaN for a zero-length tangent, or where eye and light are opposite.
vec3 unitOrZero(vec3 v) {
    return v * inversesqrt(max(dot(v, v), 1e-30));
}

#ifdef VERTEX
#include "cna/skinning.glsl"

in vec3 cna_Position;
in vec3 cna_Normal;
in vec4 cna_Tangent;
in vec2 cna_TexCoord0;
in vec2 cna_TexCoord1;
in vec4 cna_Color0;
in vec4 cna_BlendWeight;
in uvec4 cna_BlendIndices;

void main() {
    vec3 position = cna_Position, normal = vec3(0.0), tangent = vec3(0.0);
#if !defined(UNLIT) && !defined(FLAT)
    normal = cna_Normal;
#endif
#ifdef NORMAL_MAP
    tangent = cna_Tangent.xyz;
#endif
#if defined(DEFORMED)
    cna_ModelMorph(position, normal, tangent);
    mat4 skin = cna_ModelSkin();
#elif defined(SKINNED)
    mat4 skin = cna_Skin(cna_BlendIndices, cna_BlendWeight);
#endif
#if defined(SKINNED) || defined(DEFORMED)
    mat4 toWorld = placedWorld() * skin;
    mirroredByBones = float(determinant(mat3(skin)) < 0.0);
#else
    mat4 toWorld = placedWorld();
#endif
    vec4 world = toWorld * vec4(position, 1.0);
    gl_Position = cna_ViewProjection * world;
    fog = cna_FogAmount(world);
    paint = placedPaint();

#ifndef UNLIT
    worldPosition = world.xyz;
#ifndef FLAT
    worldNormal = normalize(cna_TransformNormal(mat3(toWorld), normal));
#endif
#endif
#ifdef NORMAL_MAP
    float handedness = determinant(mat3(toWorld)) < 0.0 ? -1.0 : 1.0;
    worldTangent = vec4(unitOrZero(mat3(toWorld) * tangent), cna_Tangent.w * handedness);
#endif
    uvs = vec4(0.0);
#ifdef UV0
    uvs.xy = POSED_UV(cna_TexCoord0, 0);
#endif
#ifdef UV1
    uvs.zw = POSED_UV(cna_TexCoord1, 1);
#endif
#ifdef VERTEX_COLOR
    tint = POSED_COLOR(cna_Color0);
#endif
}

#else
const float PI = 3.14159265358979;

uniform sampler2D cna_Texture;
uniform sampler2D cna_NormalMap;
uniform float cna_NormalLacksZ;
uniform sampler2D cna_MetallicRoughnessMap;
uniform sampler2D cna_OcclusionMap;
uniform sampler2D cna_EmissiveMap;
uniform sampler2D cna_SpecularMap;
uniform sampler2D cna_SpecularColorMap;
// For each map in that order, the transform from `uvs` to its texture coordinates.
uniform vec4 cna_MapU[7];
uniform vec4 cna_MapV[7];
uniform vec2 cna_MapOffset[7];

uniform float cna_Metallic;
uniform float cna_Roughness;
uniform float cna_NormalScale;
uniform float cna_OcclusionStrength;
uniform vec3 cna_EmissiveColor;
uniform float cna_SpecularFactor;
// The F0 reflectance from the index of refraction, times the specular colour.
uniform vec3 cna_SpecularColor;
uniform float cna_AlphaCutoff;
// What the normal is multiplied by on clockwise and on counter-clockwise triangles.
uniform vec2 cna_NormalSigns;
// Switches: 1 or 0.
uniform float cna_DecodeBaseColor;
uniform float cna_DecodeEmissive;
uniform float cna_DecodeSpecularColor;
uniform float cna_EncodeOutput;
uniform float cna_Opaque;

out vec4 color;

vec2 uv(int map) {
    return vec2(dot(cna_MapU[map], uvs), dot(cna_MapV[map], uvs)) + cna_MapOffset[map];
}

vec3 fromSrgb(vec3 c, float enabled) {
    vec3 curve = pow((max(c, 0.0) + 0.055) / 1.055, vec3(2.4));
    return enabled == 0.0 ? c : mix(curve, c / 12.92, lessThanEqual(c, vec3(0.04045)));
}

vec3 toSrgb(vec3 c, float enabled) {
    vec3 curve = 1.055 * pow(max(c, 1e-6), vec3(1.0 / 2.4)) - 0.055;
    return enabled == 0.0 ? c : mix(curve, c * 12.92, lessThanEqual(c, vec3(0.0031308)));
}

#ifndef UNLIT
vec3 shadingNormal() {
#ifdef FLAT
    // In an orthographic projection w is constant, and all view rays are parallel to the depth axis.
    bool parallel = transpose(cna_ViewProjection)[3].xyz == vec3(0.0);
    vec3 ray = parallel ? cna_ViewDepth.xyz : worldPosition - cna_EyePosition;
    vec3 plane = unitOrZero(cross(unitOrZero(dFdx(worldPosition)), unitOrZero(dFdy(worldPosition))));
    vec3 normal = faceforward(plane, ray, plane);
#else
    vec3 normal = normalize(worldNormal);
#endif
#ifdef NORMAL_MAP
    vec3 bump = 2.0 * texture(cna_NormalMap, uv(1)).xyz - 1.0;
    if (cna_NormalLacksZ != 0.0) {
        bump.z = sqrt(max(1.0 - dot(bump.xy, bump.xy), 0.0));
    }
    vec3 tangent = unitOrZero(worldTangent.xyz - normal * dot(normal, worldTangent.xyz));
    vec3 bitangent = cross(normal, tangent) * (worldTangent.w < 0.0 ? -1.0 : 1.0);
    normal = normalize((tangent * bump.x + bitangent * bump.y) * cna_NormalScale + normal * bump.z);
#endif
#ifdef FLAT
    return normal;
#else
    bool clockwise = gl_FrontFacing;
#if defined(SKINNED) || defined(DEFORMED)
    clockwise = clockwise != (mirroredByBones > 0.5);
#endif
    return normal * (clockwise ? cna_NormalSigns.x : cna_NormalSigns.y);
#endif
}

// The GGX normal distribution function.
float distribution(float cosHalf, float roughness) {
    float r4 = (roughness * roughness) * (roughness * roughness);
    float spread = cosHalf * cosHalf * (r4 - 1.0) + 1.0;
    return r4 / (PI * spread * spread + 1e-7);
}

// The Schlick-GGX geometry term for one direction.
float unshadowed(float cosine, float roughness) {
    float k = (roughness + 1.0) * (roughness + 1.0) / 8.0;
    return cosine / (cosine * (1.0 - k) + k);
}

vec3 shade(vec3 albedo) {
    float roughness = cna_Roughness, metallic = cna_Metallic, ambientShare = 1.0;
    vec3 emitted = cna_EmissiveColor;
#ifdef SURFACE_MAPS
    vec4 surface = texture(cna_MetallicRoughnessMap, uv(2));
    roughness *= surface.g;
    metallic *= surface.b;
    ambientShare += cna_OcclusionStrength * (texture(cna_OcclusionMap, uv(3)).r - 1.0);
    emitted *= fromSrgb(texture(cna_EmissiveMap, uv(4)).rgb, cna_DecodeEmissive);
#endif

    float strength = cna_SpecularFactor;
    vec3 dielectric = cna_SpecularColor;
#ifdef SPECULAR_MAPS
    strength *= texture(cna_SpecularMap, uv(5)).a;
    vec4 specular = texture(cna_SpecularColorMap, uv(6));
    dielectric *= fromSrgb(specular.rgb, cna_DecodeSpecularColor);
#ifdef GLOSSY
    roughness = 1.0 - (1.0 - roughness) * specular.a;
#endif
#endif
#ifdef GLOSSY
    metallic = 0.0;
    strength = 1.0;
#endif
    roughness = clamp(roughness, 0.045, 1.0);
    metallic = clamp(metallic, 0.0, 1.0);
    vec3 headOn = mix(min(dielectric, 1.0) * strength, albedo, metallic);
    vec3 grazing = vec3(mix(strength, 1.0, metallic));

    vec3 normal = shadingNormal();
    vec3 toEye = normalize(cna_EyePosition - worldPosition);
    float cosEye = max(dot(normal, toEye), 1e-4);
    vec3 sum = cna_AmbientLightColor * albedo * ambientShare + emitted;
    for (int i = 0; i < 3; i++) {
        vec3 halfway = unitOrZero(toEye + cna_ToLight[i]);
        float cosLight = max(dot(normal, cna_ToLight[i]), 0.0);
        float away = 1.0 - clamp(dot(toEye, halfway), 0.0, 1.0);
        vec3 fresnel = mix(headOn, grazing, (away * away) * (away * away) * away);

        float facets = distribution(max(dot(normal, halfway), 0.0), roughness)
                     * unshadowed(cosEye, roughness) * unshadowed(cosLight, roughness);
        vec3 mirrored = fresnel * (facets / max(4.0 * cosEye * cosLight, 1e-4));
#ifdef GLOSSY
        vec3 scattered = albedo * ((1.0 - max(fresnel.r, max(fresnel.g, fresnel.b))) / PI);
#else
        vec3 scattered = (1.0 - fresnel) * albedo * ((1.0 - metallic) / PI);
#endif
        sum += (scattered + mirrored) * cna_LightDiffuseColor[i] * cosLight;
    }
    return sum;
}
#endif

void main() {
    vec4 base = paint;
#ifdef TEXTURE
    vec4 texel = texture(cna_Texture, uv(0));
    base *= vec4(fromSrgb(texel.rgb, cna_DecodeBaseColor), texel.a);
#endif
#ifdef VERTEX_COLOR
    base *= tint;
#endif
#ifndef UNLIT
    // Shade before the discard, while every pixel of the quad is still active for derivatives.
    base.rgb = shade(base.rgb);
#endif
#ifdef MASK
    if (base.a < cna_AlphaCutoff) {
        discard;
    }
#endif
    vec3 fogged = mix(base.rgb, fromSrgb(cna_FogColor, cna_EncodeOutput), fog);
    color = vec4(toSrgb(fogged, cna_EncodeOutput), mix(base.a, 1.0, cna_Opaque));
}
#endif
