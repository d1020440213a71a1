// SpriteBatch.
//
// A sprite is one instance of four corners; `Quad` in src/sprite/quad.rs explains its parts.
//
// SLOTS2 to SLOTS16, each with those before it, let one draw use that many textures.
// INDEXED picks the texture by subscript, for a renderer that shades one triangle at a time.
// CLAMP keeps samples inside each sprite's source rectangle.
// TOP_LEFT gives a pixel centre on an edge to the sprite below or right of it, as Direct3D does.
//
// With a user's fragment shader, the vertex stage is compiled in that shader's version of GLSL, as
// far back as ES 1.00. OUTPUTS then declares what that shader reads, and WRITE_OUTPUTS fills it.

#if defined(SLOTS16)
#define SLOTS 16
#elif defined(SLOTS8)
#define SLOTS 8
#elif defined(SLOTS4)
#define SLOTS 4
#elif defined(SLOTS2)
#define SLOTS 2
#else
#define SLOTS 1
#endif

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

#ifdef CLAMP
uniform vec2 cna_HalfTexels[SLOTS];
#endif

// The corner: 0 or 1 across, and down.
ATTRIBUTE vec2 cna_Position;
// The first corner's texture coordinates, then the last's.
ATTRIBUTE vec4 cna_TexCoord0;
ATTRIBUTE vec4 cna_Color0;
// The first corner, then the last.
ATTRIBUTE vec4 cna_TexCoord1;
// The slope, the depth and the slot.
ATTRIBUTE vec3 cna_TexCoord2;

// Selects, as mixing would round.
vec2 atCorner(vec4 ends) {
    return vec2(cna_Position.x > 0.5 ? ends.z : ends.x, cna_Position.y > 0.5 ? ends.w : ends.y);
}

void main() {
    float slope = cna_TexCoord2.x;
    vec2 diagonal = cna_TexCoord1.zw - cna_TexCoord1.xy;
    // How far the top right corner lies from that of an upright box with the same diagonal. The
    // bottom left one lies as far the other way.
    vec2 skew = vec2(diagonal.y - slope * diagonal.x, diagonal.x + slope * diagonal.y);
    skew *= (cna_Position.x - cna_Position.y) * slope / (1.0 + slope * slope);
    vec2 position = atCorner(cna_TexCoord1) + (slope == 0.0 ? vec2(0.0) : skew);
    gl_Position = cna_SpriteMatrix * vec4(position, cna_TexCoord2.y, 1.0);
#ifdef TOP_LEFT
    // OpenGL leaves such a centre to the driver. So a corner that lies on one moves up and left by
    // a step of the rasterizer's grid, and all others stay exactly where they are.
    const float STEP = 1.0 / 256.0;
    vec2 pixel = gl_Position.xy / max(gl_Position.w, 1e-20) * cna_PixelGrid.xy + cna_PixelGrid.zw;
    vec2 onCentre = step(abs(fract(pixel) - 0.5), vec2(STEP / 2.0));
    gl_Position.xy -= onCentre * (STEP * gl_Position.w) / cna_PixelGrid.xy;
#endif
    WRITE_OUTPUTS(atCorner(cna_TexCoord0), cna_Color0)
#ifdef SLOTS2
    slot = cna_TexCoord2.z;
#endif
#ifdef CLAMP
    vec2 halfTexel = cna_HalfTexels[int(cna_TexCoord2.z)];
    bounds.xy = min(cna_TexCoord0.xy, cna_TexCoord0.zw) + halfTexel;
    bounds.zw = max(cna_TexCoord0.xy, cna_TexCoord0.zw) - halfTexel;
#endif
}

#else
uniform sampler2D cna_Slots[SLOTS];
out vec4 color;

#ifdef CLAMP
// A pixel centre on a sprite's very edge could round into the neighbour in an atlas. The level
// of detail still comes from the unclamped coordinates.
#define SAMPLE(image) textureGrad(image, inside, dx, dy)
#else
#define SAMPLE(image) texture(image, vTexCoord)
#endif

// Each halves the slots from `first` on, so that sixteen take four comparisons.
#define PICK1(first) color = SAMPLE(cna_Slots[first]);
#define PICK2(first) if (slot < float(first) + 0.5) { PICK1(first) } else { PICK1(first + 1) }
#define PICK4(first) if (slot < float(first) + 1.5) { PICK2(first) } else { PICK2(first + 2) }
#define PICK8(first) if (slot < float(first) + 3.5) { PICK4(first) } else { PICK4(first + 4) }

void main() {
#ifdef CLAMP
    vec2 inside = min(max(vTexCoord, bounds.xy), bounds.zw);
    vec2 dx = dFdx(vTexCoord), dy = dFdy(vTexCoord);
#endif
    // A triangle has one slot, so the pixels that derivatives are taken between never diverge.
#if defined(INDEXED)
    color = SAMPLE(cna_Slots[int(slot)]);
#elif SLOTS == 16
    if (slot < 7.5) { PICK8(0) } else { PICK8(8) }
#elif SLOTS == 8
    PICK8(0)
#elif SLOTS == 4
    PICK4(0)
#elif SLOTS == 2
    PICK2(0)
#else
    PICK1(0)
#endif
    color *= vColor;
}
#endif
