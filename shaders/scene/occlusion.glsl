// Screen-space ambient occlusion, from linear view depth. `src/scene/occlusion.rs` draws these passes.
//
// A point's view-space XY is corner + `cna_At` * size. Value 0 is the corner and size at depth 0, and value 1 their
// change per unit of depth. Value 2: the radius, the strength, and the far plane's depth.

#if defined(CNA_OCCLUSION) || defined(CNA_OCCLUSION_BLUR)
// The view-space position of a texel, with Y down the screen and Z away from the camera.
vec3 pointAt(ivec2 texel, sampler2D depths) {
    ivec2 size = textureSize(depths, 0);
    float depth = min(texelFetch(depths, clamp(texel, ivec2(0), size - 1), 0).r, 1e15);
    vec4 frame = cna_Values[0] + cna_Values[1] * depth;
    return vec3(frame.xy + (vec2(texel) + 0.5) / vec2(size) * frame.zw, depth);
}

// The position's derivative along `way`, from whichever side has the smaller depth discontinuity.
vec3 along(ivec2 texel, ivec2 way, vec3 point, sampler2D depths) {
    ivec2 size = textureSize(depths, 0);
    vec3 steps[2];
    vec2 kinks;
    for (int side = 0; side < 2; side++) {
        ivec2 next = way * (1 - 2 * side), last = texel + 2 * next;
        vec3 near = pointAt(texel + next, depths);
        steps[side] = (near - point) * float(1 - 2 * side);
        kinks[side] = last == clamp(last, ivec2(0), size - 1) ? abs(2.0 * near.z - pointAt(last, depths).z - point.z) : cna_Furthest;
    }
    return kinks.x < kinks.y ? steps[0] : steps[1];
}

vec3 normalAt(ivec2 texel, vec3 point, sampler2D depths) {
    return cna_Unit(cross(cna_Unit(along(texel, ivec2(0, 1), point, depths)), cna_Unit(along(texel, ivec2(1, 0), point, depths))));
}
#endif

// Ground-truth ambient occlusion (Jimenez et al.): finds both horizons in a few slices through the view ray, and
// integrates the cosine between them. Each texel of a 4x4 tile uses different slices.
#ifdef CNA_OCCLUSION
const int PLANES = 2, STEPS = 8;

// Four times the integral from the view ray to a horizon, for a normal at the angle `tilt`.
float open(float horizon, float tilt) {
    return cos(tilt) + 2.0 * horizon * sin(tilt) - cos(2.0 * horizon - tilt);
}

void main() {
    vec2 size = vec2(textureSize(cna_Source, 0));
    ivec2 texel = ivec2(cna_At * size);
    vec3 point = pointAt(texel, cna_Source), normal = normalAt(texel, point, cna_Source);
    vec4 frame = cna_Values[0] + cna_Values[1] * point.z;
    vec2 widening = cna_Values[1].xy + cna_At * cna_Values[1].zw;
    vec3 toEye = -normalize(vec3(widening, 1.0)), first = normalize(cross(toEye, vec3(0.0, 1.0, 0.0)));
    float radius = cna_Values[2].x, turn = float((texel.x & 3) * 4 + (texel.y + 2 * texel.x & 3));
    float shift = float((texel.x + 2 * texel.y & 3) * 4 + (texel.y & 3));

    // The visible light, and the light with no occlusion.
    vec2 sum = vec2(1e-6);
    for (int plane = 0; plane < (point.z < cna_Values[2].z ? PLANES : 0); plane++) {
        float angle = (float(plane) + (turn + 0.5) / 16.0) * cna_Pi / float(PLANES);
        vec3 way = first * cos(angle) + cross(toEye, first) * sin(angle);
        vec2 reach = (way.xy - widening * way.z) * radius / frame.zw * size;
        reach *= min(0.5 * size.y / length(reach), 1.0);
        vec2 inPlane = vec2(dot(normal, toEye), dot(normal, way));
        float tilt = atan(inPlane.y, max(inPlane.x, 1e-4));
        for (float side = -1.0; side < 2.0; side += 2.0) {
            float lowest = -side * sin(tilt), highest = lowest;
            for (int stride = 0; stride < STEPS; stride++) {
                float share = (float(stride) + (shift + 0.5) / 16.0) / float(STEPS);
                ivec2 tap = texel + ivec2(round(side * reach * (share * sqrt(share) + 1.0 / length(reach))));
                vec3 between = pointAt(tap, cna_Source) - point;
                float span = max(length(between), 1e-20);
                // A texel's centre is slightly off the slice, so without a bias a flat surface would occlude itself.
                bool counts = tap == clamp(tap, ivec2(0), ivec2(size) - 1) && dot(between, normal) > 0.08 * span;
                float weight = counts ? clamp(5.5 - 5.0 * span / radius, 0.0, 1.0) : 0.0;
                highest = max(highest, mix(lowest, dot(between, toEye) / span, weight));
            }
            vec2 horizons = side * acos(clamp(vec2(highest, lowest), -1.0, 1.0));
            sum += length(inPlane) * vec2(open(horizons.x, tilt), open(horizons.y, tilt));
        }
    }
    cna_Output = vec4(sum, 0.0, 0.0);
}
#endif

// A 4x4 bilateral blur over the texels that lie in the centre's plane. The third texture has the depths.
#ifdef CNA_OCCLUSION_BLUR
void main() {
    ivec2 size = textureSize(cna_Source, 0), texel = ivec2(cna_At * vec2(size));
    vec3 point = pointAt(texel, cna_Third), normal = normalAt(texel, point, cna_Third);
    vec2 sum = vec2(0.0);
    for (int tap = 0; tap < 25; tap++) {
        ivec2 offset = ivec2(tap % 5, tap / 5) - 2, at = clamp(texel + offset, ivec2(0), size - 1);
        vec3 between = pointAt(at, cna_Third) - point;
        vec2 weights = min(2.5 - vec2(abs(offset)), 1.0);
        float height = abs(dot(between, normal)) / max(min(length(between), cna_Values[2].x), 1e-20);
        sum += texelFetch(cna_Source, at, 0).rg * (weights.x * weights.y * clamp(2.0 - 4.0 * height, 0.0, 1.0));
    }
    cna_Output = vec4(pow(clamp(sum.x / max(sum.y, 1e-20), 1e-6, 1.0), cna_Values[2].y), point.z, 0.0, 0.0);
}
#endif
