// DualTextureEffect. Defines: TEXTURE, TEXTURE2, VERTEX_COLOR, FOG.

#include "cna/fog.glsl"

VARYING vec2 uv;
VARYING vec2 uv2;
VARYING vec4 tint;
VARYING float fog;

#ifdef VERTEX
in vec3 cna_Position;
in vec2 cna_TexCoord0;
in vec2 cna_TexCoord1;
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
#ifdef TEXTURE2
    uv2 = POSED_UV(cna_TexCoord1, 1);
#endif
#ifdef FOG
    fog = cna_FogAmount(world);
#endif
}

#else
uniform sampler2D cna_Texture;
uniform sampler2D cna_Texture2;
out vec4 color;

void main() {
    // Doubling lets mid grey in a light map leave the colour as it is.
    color = tint * vec4(2.0, 2.0, 2.0, 1.0);
#ifdef TEXTURE
    color *= texture(cna_Texture, uv);
#endif
#ifdef TEXTURE2
    color *= texture(cna_Texture2, uv2);
#endif
#ifdef FOG
    color = cna_ApplyFog(color, fog);
#endif
}
#endif
