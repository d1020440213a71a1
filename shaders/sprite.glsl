// SpriteBatch.
//
// A sprite is one instance of four vertices; `Quad` in src/sprite/quad.rs describes its attributes. In a draw call with
// triangles, every vertex has all of those attributes, and a triangle's vertices have -1 as their corner.
//
// SLOTS2 to SLOTS16, each defined with the smaller ones, let one draw call use that many textures.
// INDEXED picks the texture by array index, for a renderer that shades one triangle at a time.
// FOURS packs four sprites into each instance, for a renderer with a high cost per instance. VERTEX_ID is then the
// vertex index.
// CLAMP keeps samples inside each sprite's source rectangle.
// BOXES lets a quad be an antialiased rounded box, whose dimensions replace its texture coordinates.
// MASK lets a quad be a seamless tile, as src/sprite/seamless.rs describes.
// TOP_LEFT applies Direct3D's top-left fill rule to pixel centres that lie exactly on an edge.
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
#ifdef MASK
// A seamless tile's source rectangle in texels, from whose top left vTexCoord then counts. A sprite has all zeros.
flat VARYING vec4 tile;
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

// Selects instead of using mix(), which would round.
vec2 at(vec2 corner, vec4 ends) {
    return vec2(corner.x > 0.5 ? ends.z : ends.x, corner.y > 0.5 ? ends.w : ends.y);
}

// `corner` is 0 or 1 on each axis. `uvs` and `ends` contain the top left corner and then the bottom right one. `more`
// contains the slope, the depth and the slot.
void place(vec2 corner, vec4 uvs, vec4 ends, vec3 more, vec4 rgba) {
    float slope = more.x;
    vec2 diagonal = ends.zw - ends.xy;
    // The offset of the top right corner from that of an axis-aligned rectangle with the same diagonal. The bottom left
    // corner has the opposite offset.
    vec2 skew = vec2(diagonal.y - slope * diagonal.x, diagonal.x + slope * diagonal.y);
#ifdef MASK
    vec2 across = vec2(diagonal.x, 0.0) + skew * (slope / (1.0 + slope * slope));
#endif
    skew *= (corner.x - corner.y) * slope / (1.0 + slope * slope);
    vec2 position = at(corner, ends) + (slope == 0.0 ? vec2(0.0) : skew);
    gl_Position = cna_SpriteMatrix * vec4(position, more.y, 1.0);
#ifdef TOP_LEFT
    // OpenGL leaves the fill rule to the driver. So a vertex on a pixel centre moves up and left by one step of the
    // rasterizer's subpixel grid, and all other vertices stay exactly where they are.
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
        // Relative to the centre. The quad extends one pixel past the box.
        coordinates = (2.0 * corner - 1.0) * (abs(box.xy) + 1.0);
    }
#endif
#ifdef MASK
    tile = vec4(0.0);
    if (uvs.x < -1e15 && corner.x >= 0.0) {
        uvs = round(vec4(-ldexp(uvs.x, -64) - 1.0, uvs.yzw));
        tile = vec4(min(uvs.xy, uvs.zw), abs(uvs.zw - uvs.xy));
        vec4 right = cna_SpriteMatrix * vec4(across, 0.0, 0.0);
        vec4 down = cna_SpriteMatrix * vec4(diagonal - across, 0.0, 0.0);
        vec2 pixels = vec2(length(right.xy * cna_PixelGrid.xy), length(down.xy * cna_PixelGrid.xy));
        // The quad grows by the filter's radius, and by enough to cover every sample of a multisampled pixel there.
        vec2 growth = (2.0 * corner - 1.0) * (0.5 / tile.zw + 0.75 * abs(gl_Position.w) / max(pixels, 1e-6));
        gl_Position += right * growth.x + down * growth.y;
        coordinates = at(corner, uvs) - tile.xy + growth * (uvs.zw - uvs.xy);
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
#define FILTERED(image) textureGrad(image, inside, dx, dy)
#else
#define FILTERED(image) texture(image, vTexCoord)
#endif

#ifdef MASK
// The share of this pixel's filter weight that lies on the tile's own texels.
float tileCoverage;

// Filters only those of the four nearest texels that are inside the source and not transparent.
vec4 tileColor(sampler2D image) {
    vec2 position = vTexCoord - 0.5;
#ifdef CLAMP
    // Point sampling is a filter that is narrow, but wider than the rasterizer's rounding. It is shifted by its
    // width, so that a pixel centre exactly between two texels is outside it.
    vec2 dx = dFdx(vTexCoord), dy = dFdy(vTexCoord), pixel = abs(dx) + abs(dy);
    vec2 width = min(clamp(vec2(1.0 / 32.0), pixel / 32.0, pixel / 8.0), 1.0);
    position += (dx + dy) / pixel * width;
    vec2 weights = clamp((fract(position) - 0.5) / width + 0.5, 0.0, 1.0);
    vec4 nearest = vec4(0.0);
#else
    // With a texture unit's 8 bits, so that a texel's centre gives exactly that texel.
    vec2 weights = round(fract(position) * 256.0) / 256.0;
#endif
    vec4 sum = vec4(0.0);
    tileCoverage = 0.0;
    for (int i = 0; i < 4; i++) {
        vec2 side = vec2(i & 1, i >> 1), wanted = floor(position) + side;
        vec2 inside = clamp(wanted, vec2(0.0), tile.zw - 1.0), weight = mix(1.0 - weights, weights, side);
        vec4 texel = inside == wanted ? texelFetch(image, ivec2(tile.xy + inside), 0) : vec4(0.0);
        sum += texel * (weight.x * weight.y);
        tileCoverage += texel == vec4(0.0) ? 0.0 : weight.x * weight.y;
#ifdef CLAMP
        nearest = side == step(0.5, weights) ? texel : nearest;
#endif
    }
#ifdef CLAMP
    if (nearest != vec4(0.0)) return nearest;
#endif
    return sum / max(tileCoverage, 1e-9);
}

// Scales a colour so that its transmittance is raised to the power of the coverage. An opaque colour counts as a
// transmittance of 1/512, which rounds to 0 in 8 bits.
vec4 faded(vec4 whole) {
    float transmittance = max(1.0 - whole.a, 1.0 / 512.0);
    if (tileCoverage > 0.999) return whole;
    if (transmittance > 0.99) return whole * tileCoverage;
    return whole * ((1.0 - pow(transmittance, tileCoverage)) / (1.0 - transmittance));
}

#define SAMPLE(image) (tile.z > 0.0 ? tileColor(image) : FILTERED(image))
#else
#define SAMPLE(image) FILTERED(image)
#endif

// A binary search of the slots from `first` on, so that sixteen take four comparisons.
#define PICK1(first) color = SAMPLE(cna_Slots[first]);
#define PICK2(first) if (slot < float(first) + 0.5) { PICK1(first) } else { PICK1(first + 1) }
#define PICK4(first) if (slot < float(first) + 1.5) { PICK2(first) } else { PICK2(first + 2) }
#define PICK8(first) if (slot < float(first) + 3.5) { PICK4(first) } else { PICK4(first + 4) }

#ifdef BOXES
// The coverage of this pixel by a rounded box. The product of the slabs is exact for straight sides, however close they
// are, and the signed distance rounds the corners.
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
#ifdef MASK
    if (tile.z > 0.0) color = faded(color);
#endif
}
#endif
