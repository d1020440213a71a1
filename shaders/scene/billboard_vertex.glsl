// Expands each billboard, ribbon segment and line into a quad. `Quad` in src/scene/billboards/quad.rs describes the
// instance data, and `BillboardMaterial::vectors` the material.

CNA_VARYING vec3 cna_WorldPosition;
// U; V relative to the centre line, times the width; and the width. The division keeps a tapering ribbon's texture
// undistorted.
CNA_VARYING vec3 cna_Uvw;
// Premultiplied sRGB.
CNA_VARYING vec4 cna_Tint;
CNA_VARYING float cna_Opacity;
// The texture coordinates that sampling is clamped to.
flat CNA_VARYING vec4 cna_Bounds;
// The softness, the intensity, the material's flags, and the texture's slot.
flat CNA_VARYING vec4 cna_Setting;

#ifdef CNA_VERTEX
// The camera's right and up vectors. The first one's w is the index of the first material vector.
uniform vec4 cna_Values[2];

// The corner, from (0, 0) at the top left to (1, 1).
in vec2 cna_Position;
layout(location = 9) in uvec4 cna_Instance;
// Four texels for each quad.
uniform sampler2D cna_Source;

vec4 positionAndRotation, axisAndOpacity, sizeAndIntensity;

const int AXIAL = 1, STRETCHED = 2, RIBBON = 3, LINE = 4;

vec3 billboardCorner(int kind, vec2 origin) {
    vec3 center = positionAndRotation.xyz - cna_Origin, toEye = cna_ToEye(center);
    vec3 right = cna_Values[0].xyz, up = cna_Values[1].xyz, axis = axisAndOpacity.xyz;
    vec2 size = sizeAndIntensity.xy;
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
    float cosine = cos(positionAndRotation.w), sine = sin(positionAndRotation.w);
    return center + right * (offset.x * cosine - offset.y * sine) - up * (offset.x * sine + offset.y * cosine);
}

void main() {
    int number = int(cna_Instance.x | cna_Instance.y << 8 | cna_Instance.z << 16);
    ivec2 at = ivec2(4 * number & 4095, number >> 10);
    positionAndRotation = texelFetch(cna_Source, at, 0);
    axisAndOpacity = texelFetchOffset(cna_Source, at, 0, ivec2(1, 0));
    sizeAndIntensity = texelFetchOffset(cna_Source, at, 0, ivec2(2, 0));
    ivec4 bits = floatBitsToInt(texelFetchOffset(cna_Source, at, 0, ivec2(3, 0)));
    ivec4 source = ivec4(bits.x, bits.x >> 15, bits.y, bits.y >> 15) & 0x7FFF;

    int kind = bits.w >> 24 & 7, first = int(axisAndOpacity.x), end = int(cna_Position.x);
    int material = int(cna_Values[0].w) + 2 * (bits.w & 0xFFFF);
    vec4 setting = cna_Listed(material), originAndTexel = cna_Listed(material + 1);
    cna_Setting = vec4(setting.x, setting.y * sizeAndIntensity.z, setting.z, cna_Instance.w > 0 ? float(cna_Instance.w - 1) : setting.w);
    cna_Tint = vec4(ivec4(bits.z, bits.z >> 8, bits.z >> 16, bits.w >> 16) & 255) / 255.0;
    cna_Opacity = axisAndOpacity.w;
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
    if (source.z > 0) {
        vec4 region = vec4(source.xy, source.xy + source.zw);
        cna_Uvw.xy = mix(region.xy, region.zw, cna_Position) * originAndTexel.zw - vec2(0.0, 0.5);
        cna_Bounds = (region + vec4(0.5, 0.5, -0.5, -0.5)) * originAndTexel.zwzw;
    }
    gl_Position = cna_ViewProjection * vec4(cna_WorldPosition, 1.0);

    if (kind == LINE) {
        vec2 pixels = abs(cna_ViewportGrid.xy);
        vec2 along = cna_OnScreen(cna_Listed(first + 1).xyz - cna_Origin) - cna_OnScreen(cna_Listed(first).xyz - cna_Origin);
        vec2 across = cna_Unit(vec3(along.yx * pixels.yx * vec2(-1.0, 1.0), 0.0)).xy;
        gl_Position.xy += across / pixels * (cna_Position.y - 0.5) * sizeAndIntensity.x * gl_Position.w;
        if (sizeAndIntensity.y >= 0.0) {
            gl_Position.z = sizeAndIntensity.y * gl_Position.w;
        }
    }
}
#else
// A quad does not shadow itself.
const float cna_Rounding = 0.0;
#endif
