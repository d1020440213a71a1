// SpriteBatch.
//
// SLOTS2, SLOTS4 and SLOTS8, each with those before it, let one draw use that many textures.
// INDEXED picks the texture by subscript, for a renderer that shades one triangle at a time.
// CLAMP keeps samples inside each sprite's source rectangle.
// TOP_LEFT gives a pixel centre on an edge to the sprite below or right of it, as Direct3D does.
//
// With a user's fragment shader, the vertex stage is compiled in that shader's version of GLSL, as
// far back as ES 1.00. OUTPUTS then declares what that shader reads, and WRITE_OUTPUTS fills it.

#ifdef OUTPUTS
OUTPUTS
#else
VARYING vec2 vTexCoord;
VARYING vec4 vColor;
#define WRITE_OUTPUTS(uv, tint) vTexCoord = uv; vColor = tint;
#endif
#ifdef SLOTS2
flat VARYING float slot;
#endif
#ifdef CLAMP
// The centres of the source's first and last texels.
flat VARYING vec4 bounds;
#endif

#ifdef VERTEX
#if __VERSION__ == 100
#define ATTRIBUTE attribute
#else
#define ATTRIBUTE in
#endif

uniform mat4 cna_SpriteMatrix;
// From normalised device coordinates to the target's pixels: a scale, then an offset.
uniform vec4 cna_PixelGrid;

ATTRIBUTE vec3 cna_Position;
ATTRIBUTE vec2 cna_TexCoord0;
ATTRIBUTE vec4 cna_Color0;
ATTRIBUTE float cna_TexCoord1;
ATTRIBUTE vec4 cna_TexCoord2;

void main() {
    gl_Position = cna_SpriteMatrix * vec4(cna_Position, 1.0);
#ifdef TOP_LEFT
    // OpenGL leaves such a centre to the driver. So a corner that lies on one moves up and left by
    // a step of the rasterizer's grid, and all others stay exactly where they are.
    const float STEP = 1.0 / 256.0;
    vec2 pixel = gl_Position.xy / max(gl_Position.w, 1e-20) * cna_PixelGrid.xy + cna_PixelGrid.zw;
    vec2 onCentre = step(abs(fract(pixel) - 0.5), vec2(STEP / 2.0));
    gl_Position.xy -= onCentre * (STEP * gl_Position.w) / cna_PixelGrid.xy;
#endif
    WRITE_OUTPUTS(cna_TexCoord0, cna_Color0)
#ifdef SLOTS2
    slot = cna_TexCoord1;
#endif
#ifdef CLAMP
    bounds = cna_TexCoord2;
#endif
}

#else
#if defined(SLOTS8)
uniform sampler2D cna_Slots[8];
#elif defined(SLOTS4)
uniform sampler2D cna_Slots[4];
#elif defined(SLOTS2)
uniform sampler2D cna_Slots[2];
#else
uniform sampler2D cna_Slots[1];
#endif
out vec4 color;

#ifdef CLAMP
// A pixel centre on a sprite's very edge could round into the neighbour in an atlas. The level
// of detail still comes from the unclamped coordinates.
#define SAMPLE(image) textureGrad(image, inside, dx, dy)
#else
#define SAMPLE(image) texture(image, vTexCoord)
#endif

void main() {
#ifdef CLAMP
    vec2 inside = min(max(vTexCoord, bounds.xy), bounds.zw);
    vec2 dx = dFdx(vTexCoord), dy = dFdy(vTexCoord);
#endif
    // A triangle has one slot, so the pixels that derivatives are taken between never diverge.
#ifdef INDEXED
    color = SAMPLE(cna_Slots[int(slot)]);
#else
#ifdef SLOTS8
    if (slot > 6.5) color = SAMPLE(cna_Slots[7]); else
    if (slot > 5.5) color = SAMPLE(cna_Slots[6]); else
    if (slot > 4.5) color = SAMPLE(cna_Slots[5]); else
    if (slot > 3.5) color = SAMPLE(cna_Slots[4]); else
#endif
#ifdef SLOTS4
    if (slot > 2.5) color = SAMPLE(cna_Slots[3]); else
    if (slot > 1.5) color = SAMPLE(cna_Slots[2]); else
#endif
#ifdef SLOTS2
    if (slot > 0.5) color = SAMPLE(cna_Slots[1]); else
#endif
    color = SAMPLE(cna_Slots[0]);
#endif
    color *= vColor;
}
#endif
