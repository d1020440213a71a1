// SpriteBatch.
//
// A sprite is one instance of four corners; `Quad` in src/sprite/quad.rs explains its parts. Among triangles,
// each vertex has all of those parts, and a triangle's own vertices have -1 as their corner.
//
// SLOTS2 to SLOTS16, each with those before it, let one draw use that many textures.
// INDEXED picks the texture by subscript, for a renderer that shades one triangle at a time.
// FOURS has four sprites in each instance, for a renderer that pays for each instance. VERTEX_ID is then
// the number of the vertex.
// CLAMP keeps samples inside each sprite's source rectangle.
// BOXES lets a quad be an antialiased rounded box, whose measures take the place of its texture coordinates.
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
#ifdef BOXES
// In pixels: the half size, the corners' radius, and the outline's thickness or 0. The half height is negative
// if only alpha fades at the edge. A sprite has all zeros.
flat VARYING vec4 box;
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

#ifdef FOURS
// The last four inputs below, for each of four sprites.
layout(location = 0) in vec4 parts[16];
#define PART(n) (sprite < 2 ? (sprite == 0 ? parts[n] : parts[4 + n]) : sprite == 2 ? parts[8 + n] : parts[12 + n])
#else
ATTRIBUTE vec2 cna_Position;
ATTRIBUTE vec4 cna_TexCoord0;
ATTRIBUTE vec4 cna_TexCoord1;
ATTRIBUTE vec3 cna_TexCoord2;
ATTRIBUTE vec4 cna_Color0;
#endif

// Selects, as mixing would round.
vec2 at(vec2 corner, vec4 ends) {
    return vec2(corner.x > 0.5 ? ends.z : ends.x, corner.y > 0.5 ? ends.w : ends.y);
}

// `corner` is 0 or 1 across, and down. `uvs` and `ends` are of the first corner and then the last.
// `more` is the slope, the depth and the slot.
void place(vec2 corner, vec4 uvs, vec4 ends, vec3 more, vec4 rgba) {
    float slope = more.x;
    vec2 diagonal = ends.zw - ends.xy;
    // How far the top right corner lies from that of an upright box with the same diagonal. The
    // bottom left one lies as far the other way.
    vec2 skew = vec2(diagonal.y - slope * diagonal.x, diagonal.x + slope * diagonal.y);
    skew *= (corner.x - corner.y) * slope / (1.0 + slope * slope);
    vec2 position = at(corner, ends) + (slope == 0.0 ? vec2(0.0) : skew);
    gl_Position = cna_SpriteMatrix * vec4(position, more.y, 1.0);
#ifdef TOP_LEFT
    // OpenGL leaves such a centre to the driver. So a corner that lies on one moves up and left by
    // a step of the rasterizer's grid, and all others stay exactly where they are.
    const float STEP = 1.0 / 256.0;
    vec2 pixel = gl_Position.xy / max(gl_Position.w, 1e-20) * cna_PixelGrid.xy + cna_PixelGrid.zw;
    vec2 onCentre = step(abs(fract(pixel) - 0.5), vec2(STEP / 2.0));
    gl_Position.xy -= onCentre * (STEP * gl_Position.w) / cna_PixelGrid.xy;
#endif
    vec2 coordinates = at(corner, uvs);
#ifdef BOXES
    box = vec4(0.0);
    if (uvs.x > 1e15 && corner.x >= 0.0) {
        box = vec4(ldexp(uvs.x, -64), uvs.yzw);
        // From the centre. The quad reaches one pixel past the box.
        coordinates = (2.0 * corner - 1.0) * (abs(box.xy) + 1.0);
    }
#endif
    WRITE_OUTPUTS(coordinates, rgba)
#ifdef SLOTS2
    slot = more.z;
#endif
#ifdef CLAMP
    vec2 halfTexel = cna_HalfTexels[int(more.z)];
    bounds.xy = min(uvs.xy, uvs.zw) + halfTexel;
    bounds.zw = max(uvs.xy, uvs.zw) - halfTexel;
    if (corner.x < 0.0) bounds = vec4(-1e30, -1e30, 1e30, 1e30);
#endif
}

void main() {
#ifdef FOURS
    // The triangles of a strip: corners 0, 1 and 2, and then 2, 1 and 3.
    int sprite = VERTEX_ID / 6, vertex = VERTEX_ID - 6 * sprite;
    vec2 corner = vec2(0x32 >> vertex & 1, 0x2C >> vertex & 1);
    place(corner, PART(0), PART(1), PART(2).xyz, PART(3));
#else
    place(cna_Position, cna_TexCoord0, cna_TexCoord1, cna_TexCoord2, cna_Color0);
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

#ifdef BOXES
// How much of this pixel a rounded box covers. The product is exact for straight sides, however close they are,
// and the signed distance takes the corners off.
float coverage(vec2 halfSize, float radius) {
    vec2 outside = abs(vTexCoord) - halfSize;
    vec2 slabs = clamp(0.5 - outside, 0.0, 1.0) - clamp(0.5 - outside - 2.0 * halfSize, 0.0, 1.0);
    vec2 corner = outside + radius;
    float beyond = length(max(corner, 0.0)) + min(max(corner.x, corner.y), 0.0) - radius;
    return max(min(0.5 - beyond, slabs.x * slabs.y), 0.0);
}
#endif

void main() {
#ifdef BOXES
    if (box.x > 0.0) {
        vec2 halfSize = abs(box.xy);
        float covered = coverage(halfSize, box.z);
        if (box.w > 0.0) covered -= coverage(max(halfSize - box.w, 0.0), max(box.z - box.w, 0.0));
        covered = max(covered, 0.0);
        color = vColor * vec4(vec3(box.y < 0.0 ? 1.0 : covered), covered);
        return;
    }
#endif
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
