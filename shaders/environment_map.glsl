// EnvironmentMapEffect. Everything except texture sampling is per vertex. Defines: TEXTURE, CUBE, FOG.

#include "cna/lighting.glsl"
#include "cna/fog.glsl"

VARYING vec2 uv;
VARYING vec4 tint;
VARYING vec3 mirrored;
VARYING float reflectance;
VARYING float fog;

#ifdef VERTEX
uniform vec3 cna_EmissiveColor;
uniform float cna_EnvironmentMapAmount;
uniform float cna_FresnelFactor;

in vec3 cna_Position;
in vec3 cna_Normal;
in vec2 cna_TexCoord0;

void main() {
    mat4 toWorld = placedWorld();
    vec4 paint = placedPaint();
    vec3 position = cna_Position, ownNormal = cna_Normal;
    POSE(position, ownNormal)
    vec4 world = toWorld * vec4(position, 1.0);
    gl_Position = cna_ViewProjection * world;
    vec3 normal = normalize(cna_TransformNormal(mat3(toWorld), ownNormal));
    vec3 toEye = normalize(cna_EyePosition - world.xyz);

    tint = vec4(paint.rgb * cna_DiffuseLight(normal) + cna_EmissiveColor, 1.0) * paint.a;
    mirrored = reflect(-toEye, normal);
    // The lower bound keeps pow defined, so that a factor of 0 gives 1 at every angle.
    float grazing = max(1.0 - abs(dot(toEye, normal)), 1e-30);
    reflectance = cna_EnvironmentMapAmount * pow(grazing, cna_FresnelFactor);
    // Direct3D 9 clamps colour outputs to between 0 and 1, and XNA passes both of these as colours.
    tint = clamp(tint, 0.0, 1.0);
    reflectance = clamp(reflectance, 0.0, 1.0);
#ifdef TEXTURE
    uv = POSED_UV(cna_TexCoord0, 0);
#endif
#ifdef FOG
    fog = cna_FogAmount(world);
#endif
}

#else
uniform sampler2D cna_Texture;
uniform samplerCube cna_EnvironmentMap;
uniform vec3 cna_EnvironmentMapSpecular;
out vec4 color;

void main() {
    color = tint;
#ifdef TEXTURE
    color *= texture(cna_Texture, uv);
#endif
    vec4 surroundings = vec4(color.a);
#ifdef CUBE
    surroundings *= texture(cna_EnvironmentMap, mirrored);
#endif
    color.rgb = mix(color.rgb, surroundings.rgb, reflectance);
    color.rgb += cna_EnvironmentMapSpecular * surroundings.a;
#ifdef FOG
    color = cna_ApplyFog(color, fog);
#endif
}
#endif
