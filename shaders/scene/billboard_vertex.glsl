// Makes a quad of each billboard, ribbon segment and line. `Quad` in src/scene/billboards/quad.rs explains
// the instance, and `BillboardMaterial::vectors` its material.

CNA_VARYING vec3 cna_WorldPosition;
// U; then V from the middle, times the width; then the width, which keeps a tapering ribbon's image straight.
CNA_VARYING vec3 cna_Uvw;
// Premultiplied sRGB.
CNA_VARYING vec4 cna_Tint;
CNA_VARYING float cna_Opacity;
// The texture coordinates that sampling stays within.
flat CNA_VARYING vec4 cna_Bounds;
// The softness, the intensity, the material's flags, and the texture's slot.
flat CNA_VARYING vec4 cna_Setting;

#ifdef CNA_VERTEX
// The camera's right and up, and in the first one's w where the materials start.
uniform vec4 cna_Values[2];

// The corner, from (0, 0) at the top left to (1, 1).
in vec2 cna_Position;
layout(location = 10) in vec4 cna_PositionAndRotation;
layout(location = 11) in vec4 cna_AxisAndOpacity;
layout(location = 12) in vec3 cna_SizeAndIntensity;
layout(location = 13) in ivec4 cna_SourceTexels;
in vec4 cna_Color0;
layout(location = 9) in ivec4 cna_Numbers;

const int AXIAL = 1, STRETCHED = 2, RIBBON = 3, LINE = 4;

vec3 billboardCorner(int kind, vec2 origin) {
    vec3 center = cna_PositionAndRotation.xyz - cna_Origin, toEye = cna_ToEye(center);
    vec3 right = cna_Values[0].xyz, up = cna_Values[1].xyz, axis = cna_AxisAndOpacity.xyz;
    vec2 size = cna_SizeAndIntensity.xy;
    if (kind == STRETCHED) {
        axis -= toEye * dot(axis, toEye);
        size.y += length(axis);
    }
    if (kind == AXIAL || kind == STRETCHED && dot(axis, axis) > 1e-10 * size.y * size.y) {
        up = normalize(axis / cna_Largest(abs(axis)));
        vec3 across = cross(up, toEye);
        right = cna_Unit(dot(across, across) > 1e-10 ? across : right - up * dot(up, right));
    }
    vec2 offset = (cna_Position - origin) * size;
    float cosine = cos(cna_PositionAndRotation.w), sine = sin(cna_PositionAndRotation.w);
    return center + right * (offset.x * cosine - offset.y * sine) - up * (offset.x * sine + offset.y * cosine);
}

void main() {
    int kind = cna_Numbers.y, first = int(cna_AxisAndOpacity.x), end = int(cna_Position.x);
    int material = int(cna_Values[0].w) + 2 * (cna_Numbers.x & 0xFFFF);
    vec4 setting = cna_Listed(material), originAndTexel = cna_Listed(material + 1);
    cna_Setting = vec4(setting.x, setting.y * cna_SizeAndIntensity.z, setting.z, cna_Numbers.z);
    cna_Tint = cna_Color0;
    cna_Opacity = cna_AxisAndOpacity.w;
    cna_Uvw = vec3(cna_Position.x, cna_Position.y - 0.5, 1.0);
    cna_Bounds = vec4(-cna_Furthest, -cna_Furthest, cna_Furthest, cna_Furthest);

    if (kind == RIBBON) {
        vec4 place = cna_Listed(first + 3 * end), side = cna_Listed(first + 3 * end + 1);
        cna_WorldPosition = place.xyz - cna_Origin + side.xyz * (1.0 - 2.0 * cna_Position.y);
        cna_Uvw = vec3(place.w, cna_Uvw.yz * length(side.xyz));
        cna_Tint = cna_Listed(first + 3 * end + 2);
        cna_Opacity = side.w;
    } else if (kind == LINE) {
        cna_WorldPosition = cna_Listed(first + end).xyz - cna_Origin;
    } else {
        cna_WorldPosition = billboardCorner(kind, originAndTexel.xy);
    }
    if (cna_SourceTexels.z > 0) {
        vec4 region = vec4(cna_SourceTexels.xy, cna_SourceTexels.xy + cna_SourceTexels.zw);
        cna_Uvw.xy = mix(region.xy, region.zw, cna_Position) * originAndTexel.zw - vec2(0.0, 0.5);
        cna_Bounds = (region + vec4(0.5, 0.5, -0.5, -0.5)) * originAndTexel.zwzw;
    }
    gl_Position = cna_ViewProjection * vec4(cna_WorldPosition, 1.0);

    if (kind == LINE) {
        vec2 pixels = abs(cna_ViewportGrid.xy);
        vec2 along = cna_OnScreen(cna_Listed(first + 1).xyz - cna_Origin) - cna_OnScreen(cna_Listed(first).xyz - cna_Origin);
        vec2 across = cna_Unit(vec3(along.yx * pixels.yx * vec2(-1.0, 1.0), 0.0)).xy;
        gl_Position.xy += across / pixels * (cna_Position.y - 0.5) * cna_SizeAndIntensity.x * gl_Position.w;
        if (cna_SizeAndIntensity.y >= 0.0) {
            gl_Position.z = cna_SizeAndIntensity.y * gl_Position.w;
        }
    }
}
#else
// A quad does not shadow itself.
const float cna_Rounding = 0.0;
#endif
