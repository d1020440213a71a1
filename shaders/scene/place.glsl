// The vertex stage of a model, and its varyings.
// Defines: CNA_DEFORMED, CNA_COLORS, CNA_SECOND_UV, CNA_TANGENTS, CNA_HEADER, CNA_POSITION_ONLY, and CNA_OWN_VERTEX
// where a user's code follows.

// The linker drops the varyings that a variant does not read.
CNA_VARYING vec3 cna_WorldPosition;
CNA_VARYING vec3 cna_WorldNormal;
// The direction of growing U, then the bitangent's sign.
CNA_VARYING vec4 cna_WorldTangent;
// Set 0, then set 1.
CNA_VARYING vec4 cna_Uvs;
CNA_VARYING vec4 cna_VertexColor;
// The instance's tint, then -1 if its transform mirrors the winding, else 1.
flat CNA_VARYING vec4 cna_TintAndWinding;
// The instance's scale along each of its axes.
flat CNA_VARYING vec3 cna_Stretch;
// How far rounding may move the surface when its triangle is clipped, which grows with the triangle.
CNA_VARYING float cna_Rounding;
// -1 for the first of a part's two instances, else 1. The first draws the back faces with CNA_HALVES, and only
// depth with CNA_FADING.
flat CNA_VARYING float cna_Half;
#ifdef CNA_HEADER
// The vector before the instance's pose: its opacity, and where the values of a user's shader start.
flat CNA_VARYING vec2 cna_Header;
#endif

#ifdef CNA_VERTEX
// The depth prepass must cover exactly the same pixels as the colour pass.
invariant gl_Position;

in vec3 cna_Position;
#ifdef CNA_POSITION_ONLY
const vec3 cna_Normal = vec3(0.0, 0.0, 1.0);
const vec4 cna_Tangent = vec4(1.0, 0.0, 0.0, 1.0);
const vec2 cna_TexCoord0 = vec2(0.0);
#else
in vec3 cna_Normal;
in vec4 cna_Tangent;
in vec2 cna_TexCoord0;
#endif
#ifdef CNA_SECOND_UV
in vec2 cna_TexCoord1;
#else
const vec2 cna_TexCoord1 = vec2(0.0);
#endif
#ifdef CNA_COLORS
in vec4 cna_Color0;
#else
const vec4 cna_Color0 = vec4(1.0);
#endif
// The top three rows of the instance's world matrix.
layout(location = 10) in mat3x4 cna_InstanceRows;
// The tint, and the start of the pose; for the first of two instances, -1 minus that start.
layout(location = 13) in vec4 cna_InstanceRest;

#define CNA_POSE_START int(max(cna_InstanceRest.w, -1.0 - cna_InstanceRest.w))
#define CNA_VALUES_START int(cna_Listed(CNA_POSE_START - 1).y)
#ifdef CNA_DEFORMED
#include "cna/model.glsl"
#endif

// docs/scenes.md describes it.
struct cna_Vertex {
    vec3 position;
    vec3 normal;
    vec3 tangent;
    vec2 uv;
    vec2 uv1;
    vec4 color;
    vec3 meshPosition;
    mat4 world;
};

#ifdef CNA_OWN_VERTEX
void cna_ChangeVertex(inout cna_Vertex vertex);
#endif

void main() {
    vec3 position = cna_Position, normal = cna_Normal, tangent = cna_Tangent.xyz;
    mat4 world = mat4(transpose(cna_InstanceRows)), whole = world;
    vec4 uvs = vec4(cna_TexCoord0, cna_TexCoord1), color = cna_Color0;
    precise vec3 translation = world[3].xyz - cna_Origin;
    whole[3].xyz = translation;
#ifdef CNA_DEFORMED
    uvs += cna_ModelMorphed(3);
    color = cna_PosedColor(color);
    cna_ModelMorph(position, normal, tangent);
    whole *= cna_ModelSkin();
#endif
    mat3 m = mat3(whole);
    vec3 stretch = vec3(length(m[0]), length(m[1]), length(m[2]));
    // Normalise the scale, so that these products neither overflow nor underflow for a huge or tiny model.
    m /= max(cna_Largest(stretch), 1e-30);
    mat3 cofactors = mat3(cross(m[1], m[2]), cross(m[2], m[0]), cross(m[0], m[1]));
    float winding = dot(m[0], cofactors[0]) < 0.0 ? -1.0 : 1.0;

    cna_Vertex vertex = cna_Vertex(
        (whole * vec4(position, 1.0)).xyz, cna_Unit(cofactors * normal) * winding, cna_Unit(m * tangent),
        uvs.xy, uvs.zw, color, cna_Position, world);
#ifdef CNA_OWN_VERTEX
    // World coordinates are less precise, so apply only the user's displacement to the origin-relative position.
    vec3 unmoved = vertex.position, inWorld = unmoved + cna_Origin;
    vertex.position = inWorld;
    cna_ChangeVertex(vertex);
    precise vec3 change = vertex.position - inWorld;
    vertex.position = unmoved + change;
#endif

    gl_Position = cna_ViewProjection * vec4(vertex.position, 1.0);
    cna_WorldPosition = vertex.position;
    cna_Rounding = 4e-7 * cna_Largest(abs(vertex.position));
    cna_WorldNormal = vertex.normal;
    cna_WorldTangent = vec4(vertex.tangent, cna_Tangent.w * winding);
    cna_Uvs = vec4(vertex.uv, vertex.uv1);
    cna_VertexColor = vertex.color;
    cna_TintAndWinding = vec4(cna_InstanceRest.rgb, winding);
    cna_Stretch = stretch;
    cna_Half = cna_InstanceRest.w < 0.0 ? -1.0 : 1.0;
#ifdef CNA_HEADER
    cna_Header = cna_Listed(CNA_POSE_START - 1).xy;
#endif
}
#else
#define CNA_VALUES_START int(cna_Header.y)
#endif

#ifdef CNA_HEADER
// `src/effects/glsl/instanced.rs` rewrites a user's uniforms into calls of this.
float cna_Value(int index) {
    return cna_Listed(CNA_VALUES_START + (index >> 2))[index & 3];
}
#endif
