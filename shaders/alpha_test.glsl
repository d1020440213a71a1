// AlphaTestEffect. Defines: TEXTURE, VERTEX_COLOR, FOG.

#include "cna/fog.glsl"

VARYING vec2 uv;
VARYING vec4 tint;
VARYING float fog;

#ifdef VERTEX
in vec3 cna_Position;
in vec2 cna_TexCoord0;
in vec4 cna_Color0;

void main() {
    vec4 world = placedWorld() * vec4(POSED(cna_Position), 1.0);
    gl_Position = cna_ViewProjection * world;
    vec4 paint = placedPaint();
    tint = vec4(paint.rgb, 1.0) * paint.a;
#ifdef VERTEX_COLOR
    tint *= POSED_COLOR(cna_Color0);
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
// The half-open range of alphas that count as equal to the reference.
uniform vec2 cna_ReferenceAlpha;
// 1 keeps and 0 discards, for an alpha that is less than, equal to and greater than the reference.
uniform vec3 cna_AlphaKeeps;
out vec4 color;

void main() {
    color = tint;
#ifdef TEXTURE
    color *= texture(cna_Texture, uv);
#endif
    float keeps = color.a < cna_ReferenceAlpha.x ? cna_AlphaKeeps.x
                : color.a < cna_ReferenceAlpha.y ? cna_AlphaKeeps.y
                                                 : cna_AlphaKeeps.z;
    if (keeps == 0.0) {
        discard;
    }
#ifdef FOG
    color = cna_ApplyFog(color, fog);
#endif
}
#endif
