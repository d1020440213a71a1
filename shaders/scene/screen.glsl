// The start of every fullscreen pass. `src/scene/fullscreen.rs` draws them.

// From (0, 0) at the top left to (1, 1).
CNA_VARYING vec2 cna_At;

// The parameters, which each pass documents as values 0 to 4.
uniform vec4 cna_Values[5];

#ifdef CNA_VERTEX
in vec3 cna_Position;

void main() {
    cna_At = cna_Position.xy * vec2(0.5, -0.5) + 0.5;
    gl_Position = vec4(cna_Position, 1.0);
}
#else
uniform sampler2D cna_Source;
uniform sampler2D cna_Second;
uniform sampler2D cna_Third;
uniform samplerCube cna_Cube;
layout(location = 0) out vec4 cna_Output;

#ifdef CNA_COPY
void main() {
    cna_Output = textureLod(cna_Source, cna_At, 0.0);
}
#endif

// Fills a tile of the decal atlas, which is sampled through an sRGB view. The image is clamped to fill the tile.
// Value 0: the image's position and size in its texture. Value 1: the tile's size; whether it is a normal map;
// whether the normals lack Z, or else whether the colours are sRGB; and whether alpha is straight.
#ifdef CNA_DECAL_TILE
void main() {
    vec4 texel = texelFetch(cna_Source, ivec2(cna_Values[0].xy + min(cna_At * cna_Values[1].x, cna_Values[0].zw - 0.5)), 0);
    if (cna_Values[1].y == 0.0) {
        texel.rgb *= cna_Values[1].w != 0.0 ? texel.a : 1.0;
        vec4 color = cna_Unpremultiplied(texel, cna_Values[1].z != 0.0);
        texel.rgb = color.rgb * color.a;
    } else if (cna_Values[1].z != 0.0) {
        texel.b = 0.5 + sqrt(max(0.25 - dot(texel.rg - 0.5, texel.rg - 0.5), 0.0));
    }
    cna_Output = vec4(cna_ToSrgb(texel.rgb), texel.a);
}
#endif

#ifdef CNA_BLANK
void main() {
    cna_Output = vec4(0.0);
}
#endif
#endif
