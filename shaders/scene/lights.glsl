// Finds the lights that reach a pixel, with their attenuation and shadows.
// `src/scene/lights.rs` and `shadows.rs` write the data, which follows the poses in the table.

// The start of the lights, how many are directional, how many have no range, and the start of the clusters.
uniform vec4 cna_LightLists;
// The depth of the first slice, and the scale from the square root of a depth beyond it to a slice index.
uniform vec2 cna_CellDepths;
// The prefiltered environment, from `prefilter.glsl`. Levels 0 to 4 are roughness 0 to 1, and 5 and 6 are for sheen.
uniform samplerCube cna_Environment;
// The cosine and sine of the environment's rotation, and its intensity.
uniform vec3 cna_EnvironmentSetting;

const ivec3 cna_Cells = ivec3(64, 36, 12);

vec3 cna_Around(vec3 direction, float level) {
    vec2 turn = cna_EnvironmentSetting.xy;
    direction.xz = vec2(dot(direction.xz, vec2(turn.x, -turn.y)), dot(direction.xz, turn.yx));
    return textureLod(cna_Environment, direction, level).rgb * cna_EnvironmentSetting.z;
}

// Looks up a point's cluster in the grid at `start`. Returns the index of its first entry, at four per texel, and
// its entry count. `depths` has the layout of `cna_CellDepths`.
ivec2 cna_CellEntries(int start, vec2 depths, vec3 position, float depth) {
    if (depths.y == 0.0) {
        return ivec2(0);
    }
    vec2 tile = (cna_OnScreen(position) * 0.5 + 0.5) * vec2(cna_Cells.xy);
    float slice = sqrt(max(depth - depths.x, 0.0)) * depths.y;
    ivec3 cell = ivec3(clamp(vec3(tile, slice), vec3(0.0), vec3(cna_Cells - 1)));
    int number = (cell.z * cna_Cells.y + cell.y) * cna_Cells.x + cell.x;
    vec4 pair = cna_Listed(start + (number >> 1));
    ivec2 entries = ivec2((number & 1) == 0 ? pair.xy : pair.zw);
    return ivec2(entries.x + 4 * start, entries.y);
}

int cna_Entry(int entry) {
    return int(cna_Listed(entry >> 2)[entry & 3]);
}

// The lights at a point are those with no range, and then those of its cluster. Returns the range of
// `cna_LightNumber`'s first argument in xy, and its second argument in z.
ivec3 cna_LightsAt(vec3 position, float depth) {
    ivec2 entries = cna_CellEntries(int(cna_LightLists.w), cna_CellDepths, position, depth);
    return ivec3(-int(cna_LightLists.z), entries.y, entries.x);
}

int cna_LightNumber(int index, int firstEntry) {
    return index < 0 ? index + int(cna_LightLists.z) : cna_Entry(firstEntry + max(index, 0));
}

#ifdef CNA_SHADOWS
uniform sampler2DShadow cna_ShadowAtlas;
// The start of the shadow views in the table, and the filter's tap spacing in texels.
uniform vec2 cna_Shadows;
// For each cascade, the depths at which the next starts to blend in, and at which it ends.
uniform vec4 cna_CascadeBlends;
uniform vec4 cna_CascadeEnds;
uniform float cna_Cascades;

// The unshadowed fraction of a light in one shadow view, with 3x3 PCF.
float cna_PassedInView(int view, vec3 position, vec3 normal, vec3 toLight) {
    int first = int(cna_Shadows.x) + 5 * view;
    mat4 rows = mat4(cna_Listed(first), cna_Listed(first + 1), cna_Listed(first + 2), cna_Listed(first + 3));
    // A texel's width in world units, and a normal offset that keeps every tap in front of the surface.
    float texel = cna_Listed(first + 4).x * dot(rows[3], vec4(position, 1.0));
    float cosine = dot(normal, toLight);
    float lift = (0.5 + sqrt(max(1.0 - cosine * cosine, 0.0)) * (0.5 + 1.5 * cna_Shadows.y)) * texel + cna_Rounding;
    vec4 place = vec4(position + normal * (cosine < 0.0 ? -lift : lift), 1.0) * rows;
    vec3 at = place.xyz / max(place.w, 1e-30);
    at.z = clamp(at.z, 0.0, 1.0);

    vec2 stride = cna_Shadows.y / vec2(textureSize(cna_ShadowAtlas, 0));
    float sum = 0.0;
    for (int tap = 0; tap < 9; tap++) {
        sum += textureLod(cna_ShadowAtlas, vec3(at.xy + stride * vec2(tap % 3 - 1, tap / 3 - 1), at.z), 0.0);
    }
    return sum / 9.0;
}

// `code` is twice the index of the light's first view, plus 1 if it has six cube faces; or -1 for no shadow.
float cna_Passed(int code, bool isDirectional, vec3 position, float depth, vec3 normal, vec3 toLight) {
    int view = code >> 1, count = code < 0 ? 0 : 1;
    float blend = 0.0;
    if (isDirectional) {
        int cascade = int(dot(step(cna_CascadeEnds, vec4(depth)), vec4(1.0)));
        int left = int(cna_Cascades) - cascade;
        float from = cna_CascadeBlends[cascade & 3], to = cna_CascadeEnds[cascade & 3];
        blend = clamp((depth - from) / max(to - from, 1e-30), 0.0, 1.0);
        view += cascade;
        count *= min(left, blend > 0.0 ? 2 : 1);
    } else if ((code & 1) != 0) {
        vec3 lengths = abs(toLight);
        int axis = lengths.x == cna_Largest(lengths) ? 0 : lengths.y >= lengths.z ? 1 : 2;
        view += 2 * axis + int(toLight[axis] > 0.0);
    }
    // Beyond the last cascade there is no shadow.
    float blocked = 0.0;
    for (int i = 0; i < count; i++) {
        blocked += (1.0 - cna_PassedInView(view + i, position, normal, toLight)) * (i == 0 ? 1.0 - blend : blend);
    }
    return 1.0 - blocked;
}
#endif

// A light's irradiance on a surface that faces it. With a zero normal, the shadow lookup has no normal offset.
vec3 cna_Arriving(int light, vec3 position, float depth, vec3 normal, out vec3 toLight) {
    int first = int(cna_LightLists.x) + 3 * light;
    vec4 place = cna_Listed(first), color = cna_Listed(first + 1), cone = cna_Listed(first + 2);
    bool isDirectional = light < int(cna_LightLists.y);
    vec3 between = isDirectional ? place.xyz : place.xyz - position;
    float squared = max(dot(between, between), 1e-12);
    toLight = between * inversesqrt(squared);
    float reach = squared * place.w;
    float inCone = clamp(dot(cone.xyz, toLight) + cone.w, 0.0, 1.0);
    float share = max(1.0 - reach * reach, 0.0) * inCone * inCone / squared;
#ifdef CNA_SHADOWS
    share *= cna_Passed(share > 0.0 ? int(color.w) : -1, isDirectional, position, depth, normal, toLight);
#endif
    return color.rgb * share;
}
